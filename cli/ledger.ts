import type { Command } from 'commander';
import { scoreText } from '../rules/optimize/scores.js';
import { Refusal } from '../schemas/errors.js';
import type { LedgerEntry } from '../schemas/ledger.js';
import type { CandidateView } from '../schemas/optimize/view.js';
import type { RunView } from '../schemas/view.js';
import { oneLine } from '../system/text.js';
import { requireView, runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';
import { print, printJson } from './terminal.js';

interface Flags {
  negative?: boolean;
  json?: boolean;
}

function opportunityLines({ fp, state, value, title, scope, failures }: LedgerEntry): string[] {
  const head = `${fp}  ${state.padEnd(8)}  ${value.toFixed(2)}  ${oneLine(`${title} (${scope})`, 120)}`;
  return [head, ...failures.map((failure) => `    failed: ${oneLine(failure, 140)}`)];
}

function candidateLines({
  id,
  outcome,
  score,
  coder,
  iteration,
  summary,
  reason,
}: CandidateView): string[] {
  const scored = (score === null ? '-' : scoreText(score)).padStart(9);
  const head = `${id.slice(0, 10)}  ${outcome.padEnd(10)}  ${scored}  ${coder}, iteration ${iteration}. ${oneLine(summary, 100)}`;
  return [head.trimEnd(), `    ${oneLine(reason, 240)}`];
}

export function printLedger(view: RunView, { negative, json }: Flags): void {
  if (view.job === 'ticket')
    throw new Refusal(`${view.run_id} has no ledger: it is a run of the ticket job`);

  if (view.job === 'optimize') {
    const left = negative ? ['repeat', 'promoted', 'unraced'] : ['repeat'];
    const candidates = view.candidates.filter(({ outcome }) => !left.includes(outcome));
    if (json) printJson(Object.fromEntries(candidates.map((each) => [each.id, each])));
    else print(candidates.flatMap(candidateLines).join('\n') || 'No candidates.');
    return;
  }

  const entries = Object.values(view.ledger)
    .filter((entry) => !negative || entry.failures.length > 0)
    .sort((a, b) => b.value - a.value);
  if (json) printJson(Object.fromEntries(entries.map((entry) => [entry.fp, entry])));
  else print(entries.flatMap(opportunityLines).join('\n') || 'No opportunities.');
}

export function register(program: Command): void {
  const description =
    "List a run's opportunities by value, or an optimize run's candidates in order.";
  runCommand(program, 'ledger', description, 'cih ledger --negative')
    .option('--negative', 'only what was tried and failed')
    .option('--json', 'print them as JSON, by fingerprint or id')
    .action(async (flags: StateDirFlags & Flags) =>
      printLedger(await requireView(await stateDirOf(flags)), flags),
    );
}

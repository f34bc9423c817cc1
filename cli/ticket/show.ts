import { markShown } from '../../client/decision.js';
import { Refusal } from '../../schemas/errors.js';
import type { Proposal } from '../../schemas/ticket/events.js';
import type { TicketView } from '../../schemas/ticket/view.js';
import { readBlob } from '../../state/blobs.js';
import { describeChecks } from '../../views/summary.js';
import { print, say } from '../terminal.js';
import { printDiff } from './diff.js';

export async function patchOf(stateDir: string, { diff }: Proposal): Promise<string> {
  const patch = await readBlob(stateDir, diff);
  if (patch !== null) return patch;
  throw new Refusal(`the diff is missing from ${stateDir}, so it cannot be shown`);
}

export function remarksOn(proposal: Proposal): string {
  return ['', proposal.summary, '', ...describeChecks(proposal), ''].join('\n');
}

/** Shows what a person is to read now, if anything. With `aside` it goes to stderr. */
export async function showTicket(stateDir: string, view: TicketView, aside = false): Promise<void> {
  const { research, proposal, wait, config } = view;
  const write = aside ? say : print;

  if (research && (wait?.reason === 'plan_approval' || config.until === 'research')) {
    write(`# Findings\n\n${research.findings}\n\n# Plan\n\n${research.plan.trimEnd()}\n`);
  }
  if (proposal && wait?.reason === 'change_approval') {
    printDiff(await patchOf(stateDir, proposal), aside ? process.stderr : process.stdout);
    write(remarksOn(proposal));
  }
  await markShown(stateDir, view);
}

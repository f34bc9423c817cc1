import { markShown } from '../../client/decision.js';
import { Refusal } from '../../schemas/errors.js';
import type { Wait } from '../../schemas/events.js';
import type { Decision } from '../../schemas/orders.js';
import type { Proposal } from '../../schemas/ticket/events.js';
import type { TicketView } from '../../schemas/view.js';
import { readBlob } from '../../state/blobs.js';
import { print, say, stderr, stdout } from '../../system/terminal.js';
import { describeChecks } from '../../views/ticket/status.js';
import { atTerminal, type TerminalPrompt } from '../interview/terminal-prompt.js';
import { linesOf, type StyledLine, span } from '../session/span.js';
import { patchLines, printDiff } from './diff.js';

const MAX_SESSION_LINES = 2000;

async function patchOf(stateDir: string, { diff }: Proposal): Promise<string> {
  const patch = await readBlob(stateDir, diff);
  if (patch !== null) return patch;
  throw new Refusal(`the diff is missing from ${stateDir}, so it cannot be shown`);
}

function remarksOn(proposal: Proposal): string {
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
    printDiff(await patchOf(stateDir, proposal), aside ? stderr : stdout);
    write(remarksOn(proposal));
  }
  await markShown(stateDir, view);
}

/** For the session. A person approves what this shows, so nothing is cut off or hidden. */
export async function showProposal(
  stateDir: string,
  view: TicketView,
  show: (lines: StyledLine[]) => void,
): Promise<void> {
  const { proposal } = view;
  if (!proposal) return show(linesOf('No change has been proposed yet. /status shows the plan.'));

  const lines = patchLines(await patchOf(stateDir, proposal));
  if (lines.length > MAX_SESSION_LINES) {
    throw new Refusal(
      `the diff has ${lines.length} lines, too many for here; cih status prints it`,
    );
  }
  show([
    ...lines.map((line) => line.map(({ text, tone }) => span(text, tone))),
    ...linesOf(remarksOn(proposal)),
  ]);
  await markShown(stateDir, view);
}

/** Other text than yes, no or later is offered as the feedback. Empty if there is none to send. */
async function feedbackFrom(person: TerminalPrompt, answer: string): Promise<string> {
  if (/^(n|no|r|reject)$/i.test(answer)) {
    return person.withRest(await person.ask('What should be different?'));
  }
  const typed = await person.withRest(answer);
  if (typed === '') return '';
  const sends = await person.ask('Reject it, and send what you typed as the feedback? (yes or no)');
  return /^(y|yes|)$/i.test(sends.trim()) ? typed : '';
}

/** Asks for a decision at a checkpoint. Null if the person leaves it for later. */
export async function askDecision({ reason, hash = '' }: Wait): Promise<Decision | null> {
  const question =
    reason === 'plan_approval' ? 'Approve this plan?' : 'Write this change to your checkout?';
  const person = atTerminal();
  try {
    for (;;) {
      const answer = (await person.ask(`${question} (yes, no, later, or type feedback)`)).trim();
      if (/^(y|yes|a|approve)$/i.test(answer)) return { type: 'approve', hash };
      if (/^(l|later|q|quit)$/i.test(answer)) return null;

      const feedback = await feedbackFrom(person, answer);
      if (feedback !== '') return { type: 'reject', hash, feedback };
    }
  } finally {
    person.close();
  }
}

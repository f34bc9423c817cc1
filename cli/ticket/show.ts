import { markShown } from '../../client/decision.js';
import { Refusal } from '../../schemas/errors.js';
import type { TicketView } from '../../schemas/ticket/view.js';
import { readBlob } from '../../state/blobs.js';
import { describeChecks } from '../../state/summary.js';
import { print, say } from '../terminal.js';
import { printDiff } from './diff.js';

/** Shows what a person is to read now, if anything. With `aside` it goes to stderr. */
export async function showTicket(stateDir: string, view: TicketView, aside = false): Promise<void> {
  const { research, proposal, wait, config } = view;
  const write = aside ? say : print;

  if (research && (wait?.reason === 'plan_approval' || config.until === 'research')) {
    write(`# Findings\n\n${research.findings}\n\n# Plan\n\n${research.plan.trimEnd()}\n`);
  }
  if (proposal && wait?.reason === 'change_approval') {
    const patch = await readBlob(stateDir, proposal.diff);
    if (patch === null)
      throw new Refusal(`the diff is missing from ${stateDir}, so it cannot be shown`);
    printDiff(patch, aside ? process.stderr : process.stdout);
    write(['', proposal.summary, '', ...describeChecks(proposal), ''].join('\n'));
  }
  await markShown(stateDir, view);
}

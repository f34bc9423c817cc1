import {
  type DecisionInput,
  NotShown,
  nothingWaits,
  planDecision,
} from '../../../client/decision.js';
import { printRun } from '../../output/result.js';
import type { Context, SlashCommand } from './command.js';

async function decide({ requireRun }: Context, input: DecisionInput): Promise<void> {
  const run = requireRun();
  if (!run.requireView().wait?.hash) throw nothingWaits(run.requireView());
  try {
    await run.carryOut(await planDecision(run.stateDir, input));
  } catch (error) {
    if (error instanceof NotShown)
      await run.poll().then(() => printRun(run.stateDir, run.requireView(), false));
    throw error;
  }
}

export const approve: SlashCommand = {
  about: 'approve the plan or change that /status shows',
  changesRun: true,
  run: (context) => decide(context, { type: 'approve' }),
};

export const reject: SlashCommand = {
  usage: 'FEEDBACK',
  about: 'send it back, to be made again',
  changesRun: true,
  run: (context, feedback) => decide(context, { type: 'reject', feedback }),
};

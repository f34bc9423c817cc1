import {
  type DecisionInput,
  NotShown,
  nothingWaits,
  planDecision,
} from '../../../client/decision.js';
import { resumeArgs } from '../../../client/detach.js';
import { printRun } from '../../output/result.js';
import type { Context, SlashCommand } from './command.js';

async function decide({ helm }: Context, word: DecisionInput): Promise<void> {
  const run = helm.requireRun();
  if (!run.requireView().wait?.hash) throw nothingWaits(run.requireView());
  try {
    await helm.carryOut(await planDecision(run.stateDir, word), {}, () => resumeArgs({}));
  } catch (error) {
    if (error instanceof NotShown)
      await run.look().then(() => printRun(run.stateDir, run.requireView(), false));
    throw error;
  }
}

export const approve: SlashCommand = {
  name: 'approve',
  about: 'approve the plan or change that /status shows',
  acts: true,
  run: (context) => decide(context, { type: 'approve' }),
};

export const reject: SlashCommand = {
  name: 'reject',
  usage: 'FEEDBACK',
  about: 'send it back, to be made again',
  acts: true,
  run: (context, feedback) => decide(context, { type: 'reject', feedback }),
};

import type { Command } from 'commander';
import { planResume } from '../client/plan.js';
import { JobLimits } from '../schemas/jobs.js';
import { say } from '../system/terminal.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';
import { addStartOptions, carryOut, type StartFlags } from './running/start.js';

export function register(command: Command): void {
  const description =
    'Continue a run after a crash, a pause, a stop or a failure, or with a raised limit.';
  runCommand(command, description, 'cih resume --budget-usd 80');
  addStartOptions(addSchemaOptions(command, JobLimits)).action(resume);
}

async function resume(flags: StartFlags & StateDirFlags, command: Command): Promise<void> {
  const limits = givenFlags(command, JobLimits);
  await carryOut(await planResume(await stateDirOf(flags), limits, { say }), flags);
}

import type { Command } from 'commander';
import { planResume } from '../client/plan.js';
import { JobLimits } from '../schemas/jobs.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';
import { addStartOptions, carryOut, type StartFlags } from './running/start.js';
import { say } from './terminal.js';

type Flags = StartFlags & StateDirFlags;

export function register(program: Command): void {
  const command = runCommand(
    program,
    'resume',
    'Continue a run after a crash, a pause, a stop or a failure, or with a raised limit.',
    'cih resume --budget-usd 80',
  );
  addStartOptions(addSchemaOptions(command, JobLimits)).action((flags: Flags) =>
    resume(givenFlags(command, JobLimits), flags),
  );
}

async function resume(limits: Record<string, unknown>, flags: Flags): Promise<void> {
  await carryOut(await planResume(await stateDirOf(flags), limits, { say }), flags);
}

import type { Command } from 'commander';
import { canDetach, resumeArgs } from '../client/detach.js';
import { planResume } from '../client/plan.js';
import { JobLimits } from '../schemas/job.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';
import { detach } from './running/detach.js';
import { printResultAndExitStatus, runInForeground } from './running/foreground.js';
import { addStartOptions, type StartFlags } from './running/start.js';
import { say } from './terminal.js';

type Flags = StartFlags & StateDirFlags;

export function register(program: Command): void {
  const command = runCommand(
    program,
    'resume',
    'Carry a run on: after a crash, a pause, a stop or a failure, or with a raised limit.',
    'cih resume --budget-usd 80',
  );
  addStartOptions(addSchemaOptions(command, JobLimits)).action((flags: Flags) =>
    resume(givenFlags(command, JobLimits), flags),
  );
}

async function resume(limits: Record<string, unknown>, flags: Flags): Promise<void> {
  const stateDir = await stateDirOf(flags);
  const { config, intent, ended } = await planResume(stateDir, limits, { say });
  if (ended) return printResultAndExitStatus(stateDir, ended, flags.json);

  if (flags.detach && (await canDetach(stateDir)))
    return detach(stateDir, resumeArgs(limits), flags);
  return runInForeground(config, flags, intent);
}

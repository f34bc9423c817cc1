import type { Command } from 'commander';
import { claimRun } from '../../client/claim.js';
import { canDetach, runArgs } from '../../client/detach.js';
import type { GivenSettings } from '../../client/plan.js';
import { addClusterOptions } from '../input/state-dir.js';
import { say } from '../terminal.js';
import { detach } from './detach.js';
import { type ForegroundFlags, printResultAndExitStatus, runInForeground } from './foreground.js';

export interface StartFlags extends ForegroundFlags {
  detach?: boolean;
}

/** The options of every command that sets a run to work. */
export function addStartOptions(command: Command): Command {
  return addClusterOptions(command)
    .option('--no-worker', "leave the work to the cluster's own workers")
    .option('--detach', 'keep running after the terminal closes')
    .option('--json', 'print the result as JSON');
}

export function addQuietOptions(command: Command): Command {
  return command
    .option('-y, --yes', 'ask no questions; it never approves anything')
    .option('--non-interactive', 'the same as --yes');
}

/** Starts the run that these settings describe, or goes on with the one in their state folder. */
export async function runJob(given: GivenSettings, flags: StartFlags): Promise<void> {
  const { config, intent, ended } = await claimRun(given, { ...flags, say });
  const stateDir = config.state_dir;

  if (ended) {
    await printResultAndExitStatus(stateDir, ended, flags.json);
  } else if (flags.detach && (await canDetach(stateDir))) {
    await detach(stateDir, await runArgs(config), flags);
  } else {
    await runInForeground(config, flags, intent);
  }
}

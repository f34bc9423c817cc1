import type { Command } from 'commander';
import { claimRun } from '../../client/claim.js';
import type { Detached } from '../../client/detach.js';
import type { GivenSettings } from '../../client/options.js';
import type { RunPlan } from '../../client/plan.js';
import { RunController } from '../../client/run-controller.js';
import { shellWord } from '../../rules/text.js';
import { say } from '../../system/terminal.js';
import { addClusterOptions } from '../input/state-dir.js';
import { printStatus } from '../output/result.js';
import { type ForegroundFlags, printResultAndExitStatus, runInForeground } from './foreground.js';

export type StartFlags = ForegroundFlags & { detach?: boolean };

/** The options of every command that starts or resumes a run. */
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

function printDetached(stateDir: string, detached: Detached, json: boolean | undefined): void {
  const { pid, exitCode, output, view } = detached;
  if (output) say(output);
  if (view && (exitCode === null || json)) printStatus(stateDir, view, json);
  const follow = `cih logs --follow --state-dir ${shellWord(stateDir)}`;
  if (exitCode === null) say(`Running as process ${pid}. Follow it with: ${follow}`);
  else process.exitCode = exitCode;
}

/** Carries out a plan in the foreground, or with `--detach` in the background. */
export async function carryOut(plan: RunPlan, flags: StartFlags): Promise<void> {
  const stateDir = plan.config.state_dir;
  if (plan.ended) return printResultAndExitStatus(stateDir, plan.ended, flags.json);

  const controller = new RunController(stateDir, { ...flags, say, source: 'cli' });
  const detached = await controller.detach(plan);
  if (detached) printDetached(stateDir, detached, flags.json);
  else await runInForeground(controller, plan, flags);
}

/** Starts the run that these settings describe, or continues the one in their state folder. */
export async function startJob(given: GivenSettings, flags: StartFlags): Promise<void> {
  await carryOut(await claimRun(given, { ...flags, say }), flags);
}

import { type SpawnOptions, spawn } from 'node:child_process';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { flagFor } from '../schemas/coerce.js';
import type { RunView } from '../schemas/view.js';
import { statePaths } from '../state/paths.js';
import { readStall } from '../state/stall.js';
import { store } from '../system/files.js';
import { packageFile } from '../system/paths.js';
import type { ClusterFlags } from '../workers/cluster.js';
import { JournalFollower } from './follow.js';
import type { RunPlan } from './plan.js';
import { isOwned } from './runs.js';

export interface DetachOptions extends ClusterFlags {
  worker?: boolean;
  /** For a caller that watches the run: return once it takes orders, before its preflight. */
  early?: boolean;
}

export interface Detached {
  pid: number | undefined;
  /** Null while the process runs. */
  exitCode: number | null;
  /** What it has printed so far. */
  output: string;
  /** Why it ended, if it has. */
  error: string;
  view: RunView | null;
}

async function commandLine({ config, resumeLimits }: RunPlan): Promise<string[]> {
  if (resumeLimits) return resumeArgs(resumeLimits);
  const request = join(statePaths(config.state_dir).temporal, 'request');
  await store(request, config);
  return ['run', '--yes', '--from-run-json', request];
}

export function resumeArgs(limits: object): string[] {
  const flags = Object.entries(limits).flatMap(([key, value]) => [flagFor(key), String(value)]);
  return ['resume', ...flags];
}

function clusterArgs({ address, namespace, taskQueue, worker }: DetachOptions): string[] {
  const given = Object.entries({ address, namespace, 'task-queue': taskQueue });
  return [
    ...given.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value])),
    ...(worker === false ? ['--no-worker'] : []),
  ];
}

/** Starts `cih ...args` in the background, with its output in the state folder's log. */
export function spawnDetached(
  stateDir: string,
  args: string[],
  options: Pick<SpawnOptions, 'cwd' | 'env'> = {},
) {
  const { log } = statePaths(stateDir);
  mkdirSync(stateDir, { recursive: true });

  const logFd = openSync(log, 'a');
  const earlier = fstatSync(logFd).size;
  const argv = [packageFile('dist', 'cli', 'main.js'), ...args, '--state-dir', stateDir];
  const child = spawn(process.execPath, argv, {
    ...options,
    detached: true,
    stdio: ['ignore', logFd, logFd, 'ipc'],
  });
  closeSync(logFd);

  // `cli/main.ts` sends the error that a command ends with.
  let reported: string | undefined;
  child.on('message', (error: string) => {
    reported = error;
  });
  child.unref();
  child.channel?.unref();

  const output = (): string => readFileSync(log).subarray(earlier).toString().trimEnd();
  return {
    child,
    output,
    isRunning: (): boolean => child.exitCode === null && child.signalCode === null,
    // A process that crashed has sent none.
    error: (): string => reported ?? output(),
  };
}

/** Carries out a plan in a background process. Returns once it is past its preflight, or has ended. */
export async function startDetached(plan: RunPlan, options: DetachOptions): Promise<Detached> {
  const stateDir = plan.config.state_dir;
  const args = [...(await commandLine(plan)), ...clusterArgs(options)];
  const follower = new JournalFollower(stateDir);
  const before = await follower.poll();
  const { child, isRunning, output, error } = spawnDetached(stateDir, args);

  // The caller must not see the wait that this process is about to end.
  const endsWait = plan.resumeLimits && before?.wait && !before.stopping;
  const orders = endsWait ? before.steering.length + 1 : 0;

  let view = null;
  let started = false;
  while (!started && isRunning()) {
    await sleep(100);
    view = await follower.current();
    started =
      view?.status === 'in_progress' &&
      !view.stopping &&
      !(await readStall(stateDir)) &&
      (options.early || view.iterations_run > 0) &&
      view.steering.length >= orders &&
      (await isOwned(stateDir));
  }
  const exitCode = started ? null : (child.exitCode ?? 1);
  return { pid: child.pid, exitCode, output: output(), error: error(), view };
}

import { type SpawnOptions, spawn } from 'node:child_process';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { flagFor } from '../schemas/coerce.js';
import type { JobConfig } from '../schemas/job.js';
import type { RunView } from '../schemas/view.js';
import { statePaths } from '../state/paths.js';
import { fullDisk, readStall } from '../state/stall.js';
import { store } from '../system/files.js';
import { packageFile } from '../system/paths.js';
import type { ClusterFlags } from '../workers/cluster.js';
import { JournalFollower } from './follow.js';
import { isOwned } from './runs.js';

export interface DetachFlags extends ClusterFlags {
  worker?: boolean;
  /** For a caller that watches the run: return once it takes orders, before its preflight. */
  early?: boolean;
}

export interface Detached {
  pid: number | undefined;
  /** Null while the process runs. */
  exitCode: number | null;
  /** What it has printed so far. */
  said: string;
  view: RunView | null;
}

/** A detached command needs room for its log. On a full disk, the caller reports that itself. */
export async function canDetach(stateDir: string): Promise<boolean> {
  return (await fullDisk(stateDir)) === null;
}

/** The command line of `cih run` for this config. */
export async function runArgs(config: JobConfig): Promise<string[]> {
  const request = join(statePaths(config.state_dir).temporal, 'request');
  await store(request, config);
  return ['run', '--yes', '--from-run-json', request];
}

export function resumeArgs(limits: object): string[] {
  const flags = Object.entries(limits).flatMap(([key, value]) => [flagFor(key), String(value)]);
  return ['resume', ...flags];
}

function clusterArgs({ address, namespace, taskQueue, worker }: DetachFlags): string[] {
  const given = Object.entries({ address, namespace, 'task-queue': taskQueue });
  return [
    ...given.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, value])),
    ...(worker === false ? ['--no-worker'] : []),
  ];
}

/** Starts `cih ...args` apart from this process, with its output in the state folder's log. */
export function spawnDetached(
  stateDir: string,
  args: string[],
  options: Pick<SpawnOptions, 'cwd' | 'env'> = {},
) {
  const { log } = statePaths(stateDir);
  mkdirSync(stateDir, { recursive: true });

  const output = openSync(log, 'a');
  const earlier = fstatSync(output).size;
  const argv = [packageFile('dist', 'cli', 'main.js'), ...args, '--state-dir', stateDir];
  const child = spawn(process.execPath, argv, {
    ...options,
    detached: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  child.unref();

  return {
    child,
    runs: (): boolean => child.exitCode === null && child.signalCode === null,
    said: (): string => readFileSync(log).subarray(earlier).toString().trimEnd(),
  };
}

/** Runs `cih ...args` apart from this process. Returns once it is past its preflight, or has ended. */
export async function startDetached(
  stateDir: string,
  args: string[],
  flags: DetachFlags,
): Promise<Detached> {
  const follower = new JournalFollower(stateDir);
  const before = await follower.look();
  const { child, runs, said } = spawnDetached(stateDir, [...args, ...clusterArgs(flags)]);

  // Whoever looks at the run next must not find the wait that this is about to lift.
  const lifts = args[0] === 'resume' && before?.wait && !before.stopping;
  const orders = lifts ? before.steering.length + 1 : 0;

  let view = null;
  let underWay = false;
  while (!underWay && runs()) {
    await sleep(100);
    view = await follower.current();
    underWay =
      view?.status === 'in_progress' &&
      !view.stopping &&
      !(await readStall(stateDir)) &&
      (flags.early || view.iterations_run > 0) &&
      view.steering.length >= orders &&
      (await isOwned(stateDir));
  }
  return { pid: child.pid, exitCode: underWay ? null : (child.exitCode ?? 1), said: said(), view };
}

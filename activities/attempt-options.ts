import type { Project } from '../schemas/project.js';

// Apart from attempt.ts, so that a job can list its activities without loading Temporal's SDK.

/** The lock that an activity holds while it runs. */
export interface WorkLock {
  stateDir: string;
  name: string;
  /** Costly work runs agents or tests. Work that preempts interrupts the lock's holder. */
  kind?: 'costly' | 'preempts';
  /** It waits for someone outside cih, so it has no time limit. */
  unbounded?: boolean;
}

export function onRun(
  run: { config: { state_dir: string } },
  name: string,
  kind?: WorkLock['kind'],
): WorkLock {
  return { stateDir: run.config.state_dir, name, kind };
}

export function onSuite({ project, name }: { project: Project; name: string }): WorkLock {
  return { stateDir: project.stateDir, name, kind: 'costly' };
}

export function inStateDir({ stateDir }: { stateDir: string }): string {
  return stateDir;
}

/** For work whose input refers to no stored settings, and that a stop does not cut off. */
export function noStateDir(): undefined {}

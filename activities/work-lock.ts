import { rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { CancelledFailure } from '@temporalio/common';
import { withLock } from '../state/lock.js';
import { statePaths } from '../state/paths.js';
import { listIfPresent } from '../system/files.js';
import { ABANDON_SECONDS, abandonAfter } from './cutoff.js';
import { endLeftovers, type Scope, SHUTDOWN } from './process/scope.js';

// A work lock guards a piece of work, such as a team's worktree. Two attempts never hold the same
// one at once, in any process, and each first ends the processes that the last one left.

const LOCK = '.lock';
const REGISTRY = '.processes';

/** The attempts in this process that hold a lock, by its folder. */
const holders = new Map<string, AbortController>();

function lockFolder(stateDir: string, name: string): string {
  return join(statePaths(stateDir).locks, 'claims', name);
}

export interface Signals {
  /** Ends the wait for the lock. */
  giveUp?: AbortSignal;
  /** Ends the work too. */
  shutdown?: AbortSignal;
  /** Ends both, and frees the lock even if the work is stuck. */
  cutoff?: AbortSignal;
}

export function withWorkLock<T>(
  stateDir: string,
  name: string,
  { giveUp, shutdown, cutoff = new AbortController().signal }: Signals,
  work: (scope: Scope) => Promise<T>,
): Promise<T> {
  const folder = lockFolder(stateDir, name);
  const registry = join(folder, REGISTRY);

  const hold = async (): Promise<T> => {
    const holder = new AbortController();
    const stop = (): void => holder.abort(new CancelledFailure(SHUTDOWN));
    holders.set(folder, holder);
    shutdown?.addEventListener('abort', stop);
    try {
      shutdown?.throwIfAborted();
      giveUp?.throwIfAborted();
      await endLeftovers(registry);
      const signal = AbortSignal.any([holder.signal, cutoff]);
      return await abandonAfter(cutoff, ABANDON_SECONDS, work({ signal, registry }));
    } finally {
      shutdown?.removeEventListener('abort', stop);
      holders.delete(folder);
    }
  };
  return withLock(join(folder, LOCK), hold, AbortSignal.any(giveUp ? [giveUp, cutoff] : [cutoff]));
}

/** Tells the lock's holder to stop. One in another process learns it when its children end. */
export async function interruptHolder(stateDir: string, name: string): Promise<void> {
  const folder = lockFolder(stateDir, name);
  const holder = holders.get(folder);
  if (holder) holder.abort(new CancelledFailure('CANCELLED'));
  else await endLeftovers(join(folder, REGISTRY));
}

/** Ends all work under a name that will not be used again for now, and removes its locks. */
export async function releaseWorkLocks(stateDir: string, name: string): Promise<void> {
  const folder = lockFolder(stateDir, name);
  for (const entry of await listIfPresent(folder)) {
    if (entry === LOCK) {
      await interruptHolder(stateDir, name);
      await withWorkLock(stateDir, name, {}, async () => {});
    } else if (entry !== REGISTRY) {
      await releaseWorkLocks(stateDir, `${name}${sep}${entry}`);
    }
  }
  await rm(folder, { recursive: true, force: true });
}

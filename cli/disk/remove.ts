import { rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { removeTree } from '../../activities/git/folders.js';
import { isDiskFull } from '../../schemas/errors.js';
import { type Lock, tryLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { syncPath } from '../../system/sync.js';
import type { Kept } from './keep.js';
import { foldersNamed } from './run-folders.js';

/** A folder is renamed first, so that a kill never leaves half a run under a run's name. */
const REMOVED = '.removed-';

function ownerLock(stateDir: string): Promise<Lock | null> {
  return tryLock(statePaths(stateDir).owner).catch((error: unknown) => {
    // A full disk is when this is needed most, and then nobody else can take the lock either.
    if (isDiskFull(error)) return { release: async () => {} };
    throw error;
  });
}

/** Removes a run, unless `recheck` finds a reason to keep it once no other process can resume it. */
export async function removeRun(
  stateDir: string,
  recheck: () => Promise<Kept | null>,
): Promise<Kept | null> {
  const lock = await ownerLock(stateDir);
  if (!lock) return { reason: 'live', detail: 'another process has just resumed it' };

  const renamed = join(dirname(stateDir), REMOVED + basename(stateDir));
  try {
    const kept = await recheck();
    if (kept) return kept;
    await rename(stateDir, renamed);
  } finally {
    await lock.release();
  }
  await syncPath(dirname(stateDir));
  await removeTree(renamed);
  return null;
}

/** Finishes the removals that were cut short. */
export async function removeLeftovers(): Promise<void> {
  for (const folder of await foldersNamed(REMOVED)) await removeTree(folder);
}

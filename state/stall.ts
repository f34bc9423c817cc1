import { rm } from 'node:fs/promises';
import type { Wait } from '../schemas/events.js';
import { whyDiskFull } from '../system/disk-space.js';
import { readDisposable, writeAtomically } from '../system/files.js';
import { nearestExisting } from '../system/paths.js';
import { statePaths } from './paths.js';

// A stall is a wait that the run cannot record itself: its workflow or its journal is failing, or
// the disk is full. Only a client can see it.

export function diskWait(detail: string): Wait {
  return { reason: 'disk', detail, until: null };
}

/** Measured each time, as a full disk has no space to record it. The folder need not exist yet. */
export async function fullDisk(stateDir: string): Promise<Wait | null> {
  const why = await whyDiskFull(nearestExisting(stateDir)).catch(() => null);
  return why === null ? null : diskWait(why);
}

export function readStall(stateDir: string): Promise<Wait | null> {
  return readDisposable<Wait>(statePaths(stateDir).stall);
}

/** Leaves it for other commands to show, if it can: the state folder may be what is failing. */
export async function storeStall(stateDir: string, wait: Wait | null): Promise<void> {
  const { stall } = statePaths(stateDir);
  const stored = wait
    ? writeAtomically(stall, JSON.stringify(wait), 'lazily')
    : rm(stall, { force: true });
  await stored.catch(() => {});
}

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listIfPresent, readDisposable, writeAtomically } from '../../state/files.js';
import { removeTree } from '../git/folders.js';
import { endFamily, type Family } from './family.js';

/** One attempt at a piece of work: how it is told to stop, and where its processes are listed. */
export interface Scope {
  signal: AbortSignal;
  /** A folder that a later attempt reads, to end what this one left running. */
  registry: string;
}

export const SHUTDOWN = 'WORKER_SHUTDOWN';

/** Whether work was stopped only as its worker leaves, so that another will do it. */
export function isShutdown(signal: AbortSignal): boolean {
  return signal.aborted && signal.reason?.message === SHUTDOWN;
}

interface Entry extends Family {
  /** Removed with the family, if its harness did not live to do that. */
  temporary?: string;
}

/** Lists a family in the scope's registry, and returns the way to strike it out. */
export async function enlist(scope: Scope, family: Entry): Promise<() => Promise<void>> {
  const entry = join(scope.registry, family.tag);
  // No process outlives the machine, so the entry need not reach the disk.
  await writeAtomically(entry, JSON.stringify(family), 'lazily');
  return async () => rmSync(entry, { force: true });
}

/** Ends the processes that earlier attempts listed and did not live to end. */
export async function endLeftovers(registry: string): Promise<void> {
  for (const name of await listIfPresent(registry)) {
    const entry = join(registry, name);
    const family = await readDisposable<Entry>(entry);
    if (family) await endFamily(family);
    if (family?.temporary) await removeTree(family.temporary).catch(() => {});
    rmSync(entry, { force: true });
  }
}

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listIfPresent, readDisposable, writeAtomically } from '../../system/files.js';
import { removeTree } from '../git/folders.js';
import { killProcessTree, type ProcessTree } from './tree.js';

/** One attempt at a piece of work: how it is told to stop, and where its processes are listed. */
export interface Scope {
  signal: AbortSignal;
  /** A folder that a later attempt reads, to end what this one left running. */
  registry: string;
  /** Tells whoever is waiting how far slow work has got. */
  progress?(text: string): void;
}

export const SHUTDOWN = 'WORKER_SHUTDOWN';

/** Whether work was stopped only because its worker is shutting down, so another will retry it. */
export function isShutdown(signal: AbortSignal): boolean {
  return signal.aborted && signal.reason?.message === SHUTDOWN;
}

interface RegistryEntry extends ProcessTree {
  /** A folder to remove with the processes, if the harness died before it could. */
  temporary?: string;
}

/** Lists a process tree in the scope's registry, and returns a function that unregisters it. */
export async function registerProcessTree(scope: Scope, tree: RegistryEntry): Promise<() => void> {
  const entry = join(scope.registry, tree.tag);
  // No process outlives the machine, so the entry need not reach the disk.
  await writeAtomically(entry, JSON.stringify(tree), 'lazily');
  return () => rmSync(entry, { force: true });
}

/** Kills the processes that earlier attempts registered and left running. */
export async function endLeftovers(registry: string): Promise<void> {
  for (const name of await listIfPresent(registry)) {
    const entry = join(registry, name);
    const tree = await readDisposable<RegistryEntry>(entry);
    if (tree) await killProcessTree(tree);
    if (tree?.temporary) await removeTree(tree.temporary).catch(() => {});
    rmSync(entry, { force: true });
  }
}

import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../activities/git/folders.js';
import type { Scope } from '../activities/process/scope.js';

export type ScratchWork<T> = (stateDir: string, scope: Scope) => Promise<T>;

/** Does work that belongs to no run, in a state folder that is removed afterwards. */
export async function withScratchState<T>(
  name: string,
  work: ScratchWork<T>,
  signal: AbortSignal = new AbortController().signal,
): Promise<T> {
  const stateDir = await realpath(await mkdtemp(join(tmpdir(), `cih-${name}-`)));
  try {
    return await work(stateDir, { signal, registry: join(stateDir, 'processes') });
  } finally {
    await removeTree(stateDir);
  }
}

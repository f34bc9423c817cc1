import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../../activities/git/folders.js';
import type { Scope } from '../../activities/process/scope.js';
import { INTERRUPTED } from './interrupt.js';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Does a command's work in a state folder that is removed afterwards, even on Ctrl-C. */
export async function inScratchState(
  command: string,
  work: (stateDir: string, scope: Scope) => Promise<void>,
): Promise<void> {
  const interrupt = new AbortController();
  const stop = (): void => interrupt.abort();
  for (const signal of INTERRUPTS) process.on(signal, stop);

  const stateDir = await realpath(await mkdtemp(join(tmpdir(), `cih-${command}-`)));
  try {
    await work(stateDir, { signal: interrupt.signal, registry: join(stateDir, 'processes') });
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    process.exitCode = INTERRUPTED;
  } finally {
    await removeTree(stateDir);
    for (const signal of INTERRUPTS) process.off(signal, stop);
  }
}

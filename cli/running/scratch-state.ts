import { type ScratchWork, withScratchState } from '../../client/scratch.js';
import { INTERRUPTED } from './interrupt.js';

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** As `withScratch`, for a command: the folder is removed even on Ctrl-C. */
export async function inScratchState(command: string, work: ScratchWork<void>): Promise<void> {
  const interrupt = new AbortController();
  const stop = (): void => interrupt.abort();
  for (const signal of INTERRUPTS) process.on(signal, stop);

  try {
    await withScratchState(command, work, interrupt.signal);
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    process.exitCode = INTERRUPTED;
  } finally {
    for (const signal of INTERRUPTS) process.off(signal, stop);
  }
}

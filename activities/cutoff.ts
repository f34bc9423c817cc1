import { AsyncLocalStorage } from 'node:async_hooks';
import { type AwakeTimer, awakeTimer } from './process/awake-timer.js';

// An activity's cutoff is the signal that its time is up. Unlike a scope's signal, it comes late
// enough for a cancelled activity to store its work, and it reaches every git command by itself.

/** Work that goes on this long after its cutoff is stuck, and is abandoned. */
export const ABANDON_SECONDS = 10;

/** The reason of a cutoff that came from the time limit, and not from a stop. */
export class Overrun extends Error {}

const cutoffs = new AsyncLocalStorage<AbortSignal>();

export function withCutoff<T>(cutoff: AbortSignal, work: () => Promise<T>): Promise<T> {
  return cutoffs.run(cutoff, work);
}

/** Undefined outside an activity. */
export function currentCutoff(): AbortSignal | undefined {
  return cutoffs.getStore();
}

/** Waits for `work`, but only for so many seconds after the signal aborts. Then throws its reason. */
export async function abandonAfter<T>(
  signal: AbortSignal,
  seconds: number,
  work: Promise<T>,
): Promise<T> {
  let timer: AwakeTimer | undefined;
  let countDown = (): void => {};
  const abandoned = new Promise<never>((_resolve, reject) => {
    countDown = () => {
      timer = awakeTimer(seconds, () => reject(signal.reason));
    };
  });
  if (signal.aborted) countDown();
  signal.addEventListener('abort', countDown);
  try {
    return await Promise.race([work, abandoned]);
  } finally {
    signal.removeEventListener('abort', countDown);
    timer?.cancel();
  }
}

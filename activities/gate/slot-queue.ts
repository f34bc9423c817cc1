import PQueue from 'p-queue';
import type { Scope } from '../process/scope.js';

// Work that began first gets the next free slot. Sharing slots evenly would finish every gate at the
// same late moment, and leave the reviews and the merge queue nothing to do until then.

const priorities = new WeakMap<Scope, number>();
const queues = new Map<string, PQueue>();
let lowestPriority = 0;

/** For work that others wait behind, as they do in the merge queue. */
export function prioritize(scope: Scope): void {
  priorities.set(scope, 0);
}

/** Runs `work` once fewer than `concurrency` of this process's callers are running in that queue. */
export async function enqueue<T>(
  { name, concurrency }: { name: string; concurrency: number },
  scope: Scope,
  work: () => Promise<T>,
): Promise<T> {
  const { signal } = scope;
  signal.throwIfAborted();
  const priority = priorities.get(scope) ?? --lowestPriority;
  priorities.set(scope, priority);
  const queue =
    queues.get(name) ?? new PQueue({ concurrency }).on('idle', () => queues.delete(name));
  queues.set(name, queue);

  // On abort, p-queue frees the slot of a task that is still running. So it is told only while we wait.
  const waiting = new AbortController();
  const leave = (): void => waiting.abort(signal.reason);
  signal.addEventListener('abort', leave, { once: true });
  const start = (): Promise<T> => {
    signal.removeEventListener('abort', leave);
    return work();
  };
  return queue.add(start, { priority, signal: waiting.signal });
}

const pauses = new Map<string, number>();

/** For work in that queue that needs every slot: nothing more starts meanwhile, or it would never get them. */
export async function whilePaused<T>(name: string, work: () => Promise<T>): Promise<T> {
  const queue = queues.get(name);
  pauses.set(name, (pauses.get(name) ?? 0) + 1);
  queue?.pause();
  try {
    return await work();
  } finally {
    const left = (pauses.get(name) ?? 1) - 1;
    pauses.set(name, left);
    if (left === 0) queue?.start();
  }
}

import type { Scope } from '../process/scope.js';

// Work that began first gets the next free slot. Taking turns evenly would finish every gate at the
// same late moment, and leave the reviews and the merge queue nothing to do until then.

interface Line {
  running: number;
  waiting: { rank: number; admit(): void }[];
}

const ranks = new WeakMap<Scope, number>();
const lines = new Map<string, Line>();
let lastRank = 0;

/** For work that others wait behind, as they do in the merge queue. */
export function goFirst(scope: Scope): void {
  ranks.set(scope, 0);
}

function wait(line: Line, rank: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const leave = (): void => {
      line.waiting = line.waiting.filter((other) => other !== waiter);
      reject(signal.reason);
    };
    const admit = (): void => {
      signal.removeEventListener('abort', leave);
      resolve();
    };
    const waiter = { rank, admit };
    signal.addEventListener('abort', leave, { once: true });
    line.waiting = [...line.waiting, waiter].sort((one, other) => one.rank - other.rank);
  });
}

/** Lets only so many of this process's callers into the named line's work at once. */
export async function inTurn<T>(
  { name, width }: { name: string; width: number },
  scope: Scope,
  work: () => Promise<T>,
): Promise<T> {
  const rank = ranks.get(scope) ?? ++lastRank;
  ranks.set(scope, rank);
  const line = lines.get(name) ?? { running: 0, waiting: [] };
  lines.set(name, line);

  if (line.running < width) {
    line.running++;
  } else {
    scope.signal.throwIfAborted();
    await wait(line, rank, scope.signal);
  }
  try {
    return await work();
  } finally {
    const next = line.waiting.shift();
    if (next) next.admit();
    else if (--line.running === 0) lines.delete(name);
  }
}

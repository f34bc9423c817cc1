import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { withAnyLock, withLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { readDisposable, store } from '../../system/files.js';
import type { Scope } from '../process/scope.js';
import { enqueue, whilePaused } from './slot-queue.js';

/** Given for a run of the user's tests or checks, to learn whether it had the machine to itself. */
export interface SlotUse {
  /** The slot to use, for a caller inside `withAll`. */
  held?: number;
  /** Set if another use in this process ran at the same time. */
  overlapped?: boolean;
}

const running = new Map<SlotUse, string>();

function collisionFile({ stateDir }: Project): string {
  return join(statePaths(stateDir).cache, 'gate', 'collision');
}

/** For the rest of the run. `failed` is what failed beside another suite, and how. */
export function runOneAtATime(project: Project, failed: string): Promise<void> {
  return store(collisionFile(project), failed);
}

/** Null unless suites have collided. */
export async function collisionNotice(project: Project): Promise<string | null> {
  const failed = await readDisposable<string>(collisionFile(project));
  return (
    failed &&
    `suites collide, and now run one at a time (set max_parallel_suites to 1, or use CIH_SLOT). This failed only beside another: ${failed}`
  );
}

/** The `max_parallel_suites` places in which the gate runs things, shared by all teams and workers. */
export class Slots {
  private readonly locks: string[];

  constructor(
    readonly project: Project,
    private readonly scope: Scope,
  ) {
    const length = project.settings.max_parallel_suites ?? availableParallelism();
    const folder = join(statePaths(project.stateDir).locks, 'gate');
    this.locks = Array.from({ length }, (_, slot) => join(folder, `slot-${slot}`));
  }

  /** Waits for a free slot, or for all of them once suites have collided. */
  withOne<T>(work: (slot: number) => Promise<T>, use?: SlotUse): Promise<T> {
    if (use?.held !== undefined) return work(use.held);
    const tracked = (slot: number): Promise<T> => this.tracking(use, () => work(slot));
    return this.queued(async (queue) =>
      (await collisionNotice(this.project))
        ? this.holdingAll(queue, () => work(0))
        : withAnyLock(this.locks, tracked, this.scope.signal),
    );
  }

  /** Waits until nothing else runs. */
  withAll<T>(work: () => Promise<T>): Promise<T> {
    return this.queued((queue) => this.holdingAll(queue, work));
  }

  private async queued<T>(work: (queue: string) => Promise<T>): Promise<T> {
    const concurrency = (await collisionNotice(this.project)) ? 1 : this.locks.length;
    const name = `${concurrency} ${this.project.stateDir}`;
    return enqueue({ name, concurrency }, this.scope, () => work(name));
  }

  private holdingAll<T>(queue: string, work: () => Promise<T>): Promise<T> {
    const from = (slot: number): Promise<T> => {
      const lock = this.locks[slot];
      return lock ? withLock(lock, () => from(slot + 1), this.scope.signal) : work();
    };
    return whilePaused(queue, () => from(0));
  }

  private async tracking<T>(use: SlotUse | undefined, work: () => Promise<T>): Promise<T> {
    if (!use) return work();
    for (const [other, stateDir] of running) {
      if (stateDir !== this.project.stateDir) continue;
      other.overlapped = true;
      use.overlapped = true;
    }
    running.set(use, this.project.stateDir);
    try {
      return await work();
    } finally {
      running.delete(use);
    }
  }
}

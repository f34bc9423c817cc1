const MAX_WAIT_MS = 10 * 60_000;
const FIRST_RETRY_MS = 15_000;
/** A disk that fills again sooner than this never really had space. */
const REFILL_MS = 60_000;

/**
 * `full` is the state folder's disk. `waiting` is a run that waits for a disk while that one has space:
 * either space has just returned, or the full disk is another, which only a retry can tell.
 */
export type DiskTrouble = 'full' | 'waiting';

/** Decides what to do about a full disk, and when. */
export class DiskTimer {
  private lastSeen = Number.NEGATIVE_INFINITY;
  private since = 0;
  private retryAt = 0;
  private retries = 0;

  /** To be called at each poll that finds trouble. */
  next(trouble: DiskTrouble, now: number): 'announce' | 'wait' | 'resume' | 'leave' {
    const quietMs = now - this.lastSeen;
    this.lastSeen = now;

    if (quietMs > MAX_WAIT_MS) {
      this.retries = 0;
      this.retryAt = trouble === 'full' ? now : now + FIRST_RETRY_MS;
    }
    if (quietMs > (trouble === 'full' ? REFILL_MS : MAX_WAIT_MS)) {
      this.since = now;
      return 'announce';
    }
    if (trouble === 'waiting' && now >= this.retryAt) {
      this.retryAt = now + FIRST_RETRY_MS * 2 ** this.retries++;
      return 'resume';
    }
    return now - this.since < MAX_WAIT_MS ? 'wait' : 'leave';
  }
}

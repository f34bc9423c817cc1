import { awakeTimer } from '../../process/awake-timer.js';

/** One time-out over several starts of a tool. It does not count time that the machine sleeps. */
export async function withDeadline<T>(
  seconds: number,
  work: (deadline: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = awakeTimer(seconds, () => deadline.abort());
  try {
    return await work(deadline.signal);
  } finally {
    timer.cancel();
  }
}

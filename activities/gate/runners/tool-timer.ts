import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessResult } from '../../process/run.js';
import { launch, type TestLaunch } from '../launch.js';
import type { TestCheckout } from './runner.js';

const TICK_SECONDS = 0.1;
const LONGEST_TICK_SECONDS = 2;

/** Times a test tool from outside, since a loop that never yields defeats the tool's own time-outs. */
export class ToolTimer {
  /** Seconds since the tool last made progress. The runner sets it back to 0. */
  silent = 0;
  elapsed = 0;
  private lastTick = performance.now();

  /** The time-out is for all starts of the tool together. */
  constructor(private readonly timeoutSeconds: number) {}

  /** Starts the tool, and polls `whyStop` until the tool ends or has to be stopped. */
  async launch<Reason>(
    checkout: TestCheckout,
    spec: Omit<TestLaunch, 'timeoutSeconds' | 'stop'>,
    whyStop: () => Promise<Reason | null>,
  ): Promise<{ ran: ProcessResult; stopReason: Reason | null }> {
    this.tick();
    this.silent = 0;
    const over = new AbortController();
    const limits = { timeoutSeconds: this.timeoutSeconds - this.elapsed, stop: over.signal };
    const running = launch(checkout, { ...spec, ...limits }).finally(() => over.abort());
    const polling = this.poll(whyStop, over.signal).finally(() => over.abort());
    await Promise.allSettled([running, polling]);
    return { stopReason: await polling, ran: await running };
  }

  private async poll<T>(whyStop: () => Promise<T | null>, ended: AbortSignal): Promise<T | null> {
    for (;;) {
      await sleep(TICK_SECONDS * 1000, undefined, { signal: ended }).catch(() => {});
      if (ended.aborted) return null;
      this.tick();
      const reason = await whyStop();
      if (reason !== null) return reason;
    }
  }

  private tick(): void {
    const now = performance.now();
    const passed = (now - this.lastTick) / 1000;
    // A long tick means that the machine slept.
    const awake = passed > LONGEST_TICK_SECONDS ? TICK_SECONDS : passed;
    this.elapsed += awake;
    this.silent += awake;
    this.lastTick = now;
  }
}

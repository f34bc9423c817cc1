const TICK_MS = 100;
const MAX_TICK_MS = 2000;

export interface AwakeTimer {
  restart(): void;
  cancel(): void;
}

/** A time-out that does not count the time for which the machine slept. */
export function awakeTimer(seconds: number, expire: () => void): AwakeTimer {
  let awakeMs = 0;
  let last = performance.now();

  const ticker = setInterval(() => {
    const now = performance.now();
    const passed = now - last;
    awakeMs += passed > MAX_TICK_MS ? TICK_MS : passed;
    last = now;
    if (awakeMs < seconds * 1000) return;
    clearInterval(ticker);
    expire();
  }, TICK_MS);

  return {
    restart() {
      awakeMs = 0;
    },
    cancel: () => clearInterval(ticker),
  };
}

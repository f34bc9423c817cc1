const SHORTEST = 5;

interface TestTimeouts {
  /** For a test that ought to pass. */
  long: number;
  /** For a test that has hung before, or may well hang: in a red run, or on a mutant. */
  short: number;
}

/** The seconds after which one test has hung, given the slowest that has been seen to end. */
export function testTimeouts(testTimeout: number, slowest: number | null): TestTimeouts {
  const usual = slowest === null ? testTimeout / 2 : Math.max(testTimeout / 6, 10 * slowest);
  const long = Math.min(testTimeout, Math.max(30, usual));
  return { long, short: Math.min(long, Math.max(SHORTEST, 5 * (slowest ?? 0))) };
}

/** One hang is often followed by more, so the rest of that run gets less time. */
export function timeoutAfterHang(limit: number, slowest: number): number {
  return Math.min(limit, Math.max(SHORTEST, limit / 10, 10 * slowest));
}

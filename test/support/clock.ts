import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { identify } from '../../system/process-identity.js';
import { scratch } from './scratch.js';

/**
 * Returns a file for an unconfined process to write its id to. The watchdogs' clock moves only while
 * that process lives, so a short limit ends it and no other, however slow the machine is.
 */
export function timeOnlyOneProcess() {
  const file = join(scratch(), 'pid');
  const isAlive = () => existsSync(file) && identify(Number(readFileSync(file, 'utf8')));
  const real = performance.now.bind(performance);
  let last = real();
  let shown = last;

  const clock = vi.spyOn(performance, 'now').mockImplementation(() => {
    const now = real();
    if (isAlive()) shown += now - last;
    last = now;
    return shown;
  });
  onTestFinished(() => clock.mockRestore());
  return file;
}

/** Aborts with no SIGKILL to follow, so a slow machine has time to handle the SIGINT. */
export function abortWithoutKill(stop: AbortController) {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  stop.abort();
  vi.useRealTimers();
}

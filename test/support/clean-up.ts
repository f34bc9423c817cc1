import { afterAll, beforeAll, onTestFinished } from 'vitest';

type CleanUp = () => unknown;

/** Set while a shared fixture is being made. */
let fixtureCleanUps: CleanUp[] | null = null;

/** Cleans up when the current test ends, or after the last test that shares the current fixture. */
export function onFinished(cleanUp: CleanUp) {
  if (fixtureCleanUps) fixtureCleanUps.unshift(cleanUp);
  else onTestFinished(async () => void (await cleanUp()));
}

/** Makes an expensive fixture once, for all tests of the enclosing `describe`. */
export function sharedFixture<T>(make: () => T | Promise<T>) {
  const cleanUps: CleanUp[] = [];
  let fixture: T;

  beforeAll(async () => {
    fixtureCleanUps = cleanUps;
    try {
      fixture = await make();
    } finally {
      fixtureCleanUps = null;
    }
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });
  return () => fixture;
}

import { count } from '../text.js';
import {
  fails,
  isUnder,
  type LoadFailure,
  type Outcomes,
  passes,
  type TestLookup,
  type TestOutcome,
  testFinder,
} from './outcomes.js';
import { movedRows } from './rows.js';

/** A test that seems worse off for the change. */
export interface Suspect {
  test: TestOutcome;
  result: TestLookup;
  passedBefore: boolean;
}

export function newlyFailing(before: Outcomes, after: Outcomes): Suspect[] {
  const earlier = testFinder(before);
  const moved = movedRows(before, after).after;
  return after.tests
    .filter((test) => fails(test) && !fails(earlier(test)) && !moved.has(test.id))
    .map((test) => ({
      test,
      result: { status: test.status, message: test.message ?? '' },
      passedBefore: passes(earlier(test)),
    }));
}

export function noLongerPassing(
  before: Outcomes,
  now: (test: TestOutcome) => TestLookup,
): Suspect[] {
  return before.tests
    .filter(passes)
    .map((test) => ({ test, result: now(test), passedBefore: true }))
    .filter(({ result }) => !passes(result));
}

/** Old tests that are gone or now skipped, whether or not they passed. */
export function silenced(before: Outcomes, after: Outcomes): TestOutcome[] {
  const now = testFinder(after);
  const moved = movedRows(before, after).before;
  return before.tests.filter((test) => {
    if (moved.has(test.id)) return false;
    const result = now(test);
    if (passes(test)) return !passes(result);
    return result.status === 'missing' || (result.status === 'skipped' && fails(test));
  });
}

export function newlyUnloadable(before: Outcomes, after: Outcomes): LoadFailure[] {
  return after.loadFailures.filter(
    ({ path }) => !before.loadFailures.some((old) => isUnder(path, old.path)),
  );
}

/** What a run that gave no outcomes stands for. */
export function nothingRan(message: string): Outcomes {
  return { tests: [], loadFailures: [{ path: '', message }], testFiles: [] };
}

export function failuresIn(run: Outcomes): string[] {
  const files = run.loadFailures.map(({ path }) => path || 'the suite');
  return [...run.tests.filter(fails).map(({ id }) => id), ...files];
}

export function tally({ tests, loadFailures }: Outcomes): string {
  const passed = tests.filter(passes).length;
  const failed = tests.filter(fails).length;
  const skipped = tests.length - passed - failed;
  const parts = [
    `${count(passed, 'test')} passed`,
    failed > 0 && `${failed} failed`,
    skipped > 0 && `${skipped} skipped`,
    loadFailures.length > 0 && `${count(loadFailures.length, 'file')} did not load`,
  ];
  return parts.filter(Boolean).join(', ');
}

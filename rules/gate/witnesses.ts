import { type ClassifiedFile, pathsOf, rewrittenIn } from './change.js';
import type { Suspect } from './compare.js';
import {
  type Coverage,
  fails,
  type Outcomes,
  passes,
  type TestLookup,
  type TestOutcome,
  testFinder,
} from './outcomes.js';
import { functionOf, mayHaveShifted, numberedFunctions } from './rows.js';

export interface WitnessResult {
  test: TestOutcome;
  red: TestLookup;
  /** It failed in red on an assertion, rather than on some other error. */
  onAssertion?: boolean;
}

/** The tests that pass in green and might fail without the change. */
export function candidates(
  files: ClassifiedFile[],
  baseline: Outcomes,
  green: Outcomes,
  failedInGuard: Suspect[],
): TestOutcome[] {
  const before = testFinder(baseline);
  const isRewritten = rewrittenIn(files);
  // Red has a new module only as a stand-in for its doctests, and only if no test file changes.
  const hasStandIns = pathsOf(files, 'test', 'helper').length === 0;
  const newSource = files.filter(
    ({ kind, part, status, analysis }) =>
      kind === 'source' && !part && status === 'added' && !(hasStandIns && analysis?.addsExamples),
  );
  // A revised row that is named by its position may now have the id of another.
  const numbered = numberedFunctions(green);
  const keyOf = ({ id }: TestOutcome): string =>
    numbered.has(functionOf(id)) ? functionOf(id) : id;
  const revised = new Set(failedInGuard.map(({ test }) => keyOf(test)));
  const hasShifted = mayHaveShifted(baseline, green);

  return green.tests.filter((test) => {
    if (!passes(test) || newSource.some(({ path }) => path === test.file)) return false;
    const { status } = before(test);
    const isNew = status === 'missing' || hasShifted(test);
    return isNew || fails({ status }) || isRewritten(test) || revised.has(keyOf(test));
  });
}

/**
 * Red and green have the same tests. So a failure that is no test of green's, such as a hook's or a
 * module's, stands for the tests that red leaves out.
 */
function redFinder(red: Outcomes, green: Outcomes): (test: TestOutcome) => TestLookup {
  const find = testFinder(red);
  if (!red.mayOmitTests) return find;
  const ids = new Set(green.tests.map(({ id }) => id));
  const causes: Partial<TestOutcome>[] = red.tests.filter((one) => fails(one) && !ids.has(one.id));
  if (red.complaint && !green.complaint) causes.push({ message: red.complaint });

  return (test) => {
    const found = find(test);
    const cause = causes.find(({ file }) => !file || !test.file || file === test.file);
    const isOmitted = found.status === 'missing' && cause;
    return isOmitted ? { status: 'unloadable', message: cause.message ?? '' } : found;
  };
}

export function failingIn(red: Outcomes, tests: TestOutcome[], green = red): WitnessResult[] {
  const find = redFinder(red, green);
  const asserted = new Set(red.tests.filter(({ assertion }) => assertion).map(({ id }) => id));
  return tests
    .map((test) => ({ test, red: find(test), onAssertion: asserted.has(test.id) }))
    .filter(({ red }) => fails(red));
}

/** The witnesses whose own body ran a watched line. */
export function runningChangedLines(
  witnesses: WitnessResult[],
  coverage: Coverage,
): WitnessResult[] {
  const ids = new Set(Object.values(coverage).flatMap((lines) => Object.values(lines).flat()));
  return witnesses.filter(({ test }) => ids.has(test.id));
}

/** Failing at import says least, and an old test that did says nothing new. */
export function strongestFirst(witnesses: WitnessResult[], baseline: Outcomes): WitnessResult[] {
  const before = testFinder(baseline);
  const weakness = ({ test, red }: WitnessResult): number =>
    red.status === 'unloadable' ? (passes(before(test)) ? 2 : 1) : 0;
  return witnesses.toSorted((a, b) => weakness(a) - weakness(b));
}

/**
 * The old tests whose head version is a witness. Editing a row of parameters changes a test's id,
 * so a row that has gone may be paired with one new row of the same function or table. A row that is
 * named by its position may have moved, so it may be paired with any row.
 */
export function revisions(
  failedInGuard: Suspect[],
  witnesses: WitnessResult[],
  baseline: Outcomes,
  green: Outcomes,
  shareTable: (old: TestOutcome, fresh: TestOutcome) => boolean = () => false,
): WitnessResult[] {
  const [before, after] = [testFinder(baseline), testFinder(green)];
  const byId = new Map(witnesses.map((witness) => [witness.test.id, witness]));
  const numbered = numberedFunctions(green);
  const failed = new Set(failedInGuard.map(({ test }) => test.id));
  const rows = witnesses.filter(({ test }) =>
    numbered.has(functionOf(test.id)) ? !failed.has(test.id) : before(test).status === 'missing',
  );

  return failedInGuard.flatMap(({ test }) => {
    const same = byId.get(test.id);
    if (same) return [same];
    const stem = functionOf(test.id);
    const isGone = after(test).status === 'missing';
    if (!isGone && !numbered.has(stem)) return [];

    const row = rows.findIndex(
      ({ test: fresh }) =>
        functionOf(fresh.id) === stem ||
        (isGone && before(fresh).status === 'missing' && shareTable(test, fresh)),
    );
    return row < 0 ? [] : rows.splice(row, 1).map(({ red }) => ({ test, red }));
  });
}

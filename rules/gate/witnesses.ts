import { type ClassifiedFile, rewrittenTests } from './change.js';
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

export interface WitnessResult {
  test: TestOutcome;
  red: TestLookup;
}

/** The tests that pass in green and might fail without the change. */
export function candidates(
  files: ClassifiedFile[],
  baseline: Outcomes,
  green: Outcomes,
  failedInGuard: Suspect[],
): TestOutcome[] {
  const before = testFinder(baseline);
  const rewritten = new Set(rewrittenTests(files));
  const newSource = files.filter(({ kind, status }) => kind === 'source' && status === 'added');
  const revised = new Set(failedInGuard.map(({ test }) => test.id));

  return green.tests.filter((test) => {
    if (!passes(test) || newSource.some(({ path }) => path === test.file)) return false;
    const { status } = before(test);
    const isNew = status === 'missing';
    return isNew || fails({ status }) || rewritten.has(test.file) || revised.has(test.id);
  });
}

export function failingIn(red: Outcomes, tests: TestOutcome[]): WitnessResult[] {
  const find = testFinder(red);
  return tests.map((test) => ({ test, red: find(test) })).filter(({ red }) => fails(red));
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

function withoutParameters(id: string): string {
  return id.replace(/(::[^[]*)\[.*\]$/s, '$1');
}

/**
 * The old tests whose head version is a witness. Editing a row of parameters changes a test's id,
 * so a row that has gone may be paired with one new row of the same function.
 */
export function revisions(
  failedInGuard: Suspect[],
  witnesses: WitnessResult[],
  baseline: Outcomes,
  green: Outcomes,
): WitnessResult[] {
  const [before, after] = [testFinder(baseline), testFinder(green)];
  const byId = new Map(witnesses.map((witness) => [witness.test.id, witness]));
  const newRows = witnesses.filter(({ test }) => before(test).status === 'missing');

  return failedInGuard.flatMap(({ test }) => {
    const same = byId.get(test.id);
    if (same) return [same];
    if (after(test).status !== 'missing') return [];

    const stem = withoutParameters(test.id);
    const row = newRows.findIndex((witness) => withoutParameters(witness.test.id) === stem);
    return row < 0 ? [] : newRows.splice(row, 1).map(({ red }) => ({ test, red }));
  });
}

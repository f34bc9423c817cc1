import { expect, test } from 'vitest';
import { nothingRan } from '../../../rules/gate/compare.js';
import { idsOf, revisionFlag } from '../../../rules/gate/flags.js';
import type { Outcomes, TestStatus } from '../../../rules/gate/outcomes.js';
import { failingIn, revisions } from '../../../rules/gate/witnesses.js';

const outcome = (name: string, status: TestStatus = 'passed') => ({
  id: `f::${name}`,
  file: 'f',
  status,
});
const run = (...tests: Outcomes['tests']): Outcomes => ({ tests, loadFailures: [], testFiles: [] });
const failed = { status: 'failed' as const, message: '' };

test('a hang or a crash is red, and being skipped or absent is not', () => {
  const red = run(outcome('a', 'hung'), outcome('b', 'crashed'), outcome('c', 'skipped'));
  const tests = ['a', 'b', 'c', 'd'].map((name) => outcome(name));

  expect(idsOf(failingIn(red, tests))).toEqual(['f::a', 'f::b']);
});

test('one new row of parameters revises one old row, and only of its own function', () => {
  const old = ['t[1]', 't[2]', 'u[1]'].map((name) => outcome(name));
  const broken = old.map((one) => ({ test: one, result: failed, passedBefore: true }));
  const row = outcome('t[3]');

  const revised = revisions(broken, [{ test: row, red: failed }], run(...old), run(row));

  expect(idsOf(revised)).toEqual(['f::t[1]']);
});

test('a revision that was red only at import says so', () => {
  const [flag] = revisionFlag(failingIn(nothingRan('ImportError'), [outcome('t')]));

  expect(flag?.detail).toContain('f::t (red failed only at import)');
});

test('a test that a report leaves out is red only beside a failure of its file that is no test', () => {
  const [added, old] = [outcome('added'), outcome('old', 'failed')];
  const hook = outcome('"before all" hook', 'failed');
  const isRed = (red: Partial<Outcomes>) =>
    failingIn({ ...run(old), mayOmitTests: true, ...red }, [added], run(added, old)).length > 0;

  expect(isRed({ tests: [old, hook] })).toBe(true);
  expect(isRed({ tests: [], complaint: 'cannot find module' })).toBe(true);
  expect(isRed({})).toBe(false);
  expect(isRed({ tests: [{ ...hook, file: 'other' }] })).toBe(false);
  expect(isRed({ tests: [hook], mayOmitTests: false })).toBe(false);
});

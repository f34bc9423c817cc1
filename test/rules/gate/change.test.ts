import { expect, test } from 'vitest';
import { type ClassifiedFile, filesToGuard, touchesAllTests } from '../../../rules/gate/change.js';
import type { FileKind } from '../../../rules/gate/classify.js';
import { silenced } from '../../../rules/gate/compare.js';
import type { Outcomes, TestStatus } from '../../../rules/gate/outcomes.js';

function run(statuses: Record<string, TestStatus>): Outcomes {
  const tests = Object.entries(statuses).map(([id, status]) => ({ id, file: 'f', status }));
  return { tests, loadFailures: [], testFiles: ['f'] };
}

function added(kind: FileKind, affectsOtherFiles = false): ClassifiedFile {
  const lists = { changedLines: [], frameworkLines: [], lostAssertions: [] };
  const analysis = { path: 'f', onlyAdds: true, affectsOtherFiles, ...lists };
  return { path: 'f', status: 'modified', mode: '100644', kind, analysis };
}

test('green vouches for an old test only if no new test of its file ran first', () => {
  const guarded = (green: Outcomes) => filesToGuard([added('test')], run({ old: 'passed' }), green);

  expect(guarded(run({ old: 'passed', fresh: 'passed' }))).toEqual([]);
  expect(guarded(run({ fresh: 'passed', old: 'passed' }))).toEqual(['f']);
});

test('source that acts at import can alter any test', () => {
  expect(touchesAllTests([added('source', true)])).toBe(true);
  expect(touchesAllTests([added('source'), added('test')])).toBe(false);
});

test('a test that is gone or newly skipped is silenced, though it did not pass', () => {
  const before = run({ a: 'failed', b: 'failed', c: 'skipped', d: 'failed', e: 'skipped' });
  const after = run({ a: 'skipped', d: 'failed', e: 'skipped' });

  expect(silenced(before, after).map(({ id }) => id)).toEqual(['a', 'b', 'c']);
});

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyHistory } from '../../bench/rewind/prepare.js';
import { parseResults } from '../../bench/rewind/run-tests.js';
import { type Change, score } from '../../bench/rewind/score.js';
import { commit, git, newRepo } from '../support/repo.js';
import { scratch } from '../support/scratch.js';

const changes = ['a', 'b', 'c', 'd'].map((commit): Change => ({ commit, subject: commit }));

/** Each fix has two tests. Its row says how many pass on the changes a, b, c and d. */
function scoreOf(passing: Record<string, number[]>, landed = changes) {
  const fixes = Object.keys(passing).map((commit) => ({ commit, tests: ['one', 'two'] }));
  return score(fixes, landed, 10, (fix, at) => passing[fix.commit]?.['abcd'.indexOf(at)] ?? 0);
}

test('a bug is credited to the change since which all of its tests pass', () => {
  const result = scoreOf({ early: [2, 2, 2, 2], twice: [2, 0, 2, 2], steps: [0, 1, 2, 2] });
  expect(result.fixes.map(({ fixed_by }) => fixed_by?.commit)).toEqual(['a', 'c', 'c']);
  expect(result).toMatchObject({
    bugs_found: 3,
    other_changes: [{ commit: 'b' }, { commit: 'd' }],
    calls_per_change: 2.5,
  });
});

test('a bug that is half fixed, or broken again, is not found', () => {
  const result = scoreOf({ half: [0, 1, 1, 1], undone: [2, 2, 2, 0] });
  expect(result).toMatchObject({ bugs: 2, bugs_found: 0, fixes: [{ passed: 1 }, { passed: 0 }] });
});

test('a run that landed nothing has no calls for each change', () => {
  expect(scoreOf({ bug: [] }, [])).toMatchObject({ bugs_found: 0, calls_per_change: null });
});

test('a test passes only if all of its cases and its teardown do', () => {
  const output = `PASSED t.py::whole[a b]
PASSED t.py::half[1]
PASSED t.py::Class::torn
ERROR t.py::Class::torn - OSError
ERROR unimportable.py - ImportError
FAILED t.py::half[2] - assert 1 == 2`;
  expect(parseResults(output)).toEqual({
    passed: ['t.py::whole'],
    failed: ['t.py::Class::torn', 't.py::half'],
  });
});

test('a rewound repo has the earlier history, and no trace of the later one', () => {
  const clone = newRepo({ 'a.py': 'first' });
  const rewind = commit(clone, { 'a.py': 'bug' }, 'bug');
  commit(clone, { 'a.py': 'fixed' }, 'fix');
  git(clone, 'tag', 'later');
  const copy = join(scratch(), 'copy');
  copyHistory(clone, rewind, copy);

  const objects = git(copy, 'cat-file', '--batch-all-objects', '--batch-check=%(objectname)');
  const earlier = git(clone, 'rev-list', '--objects', '--no-object-names', rewind);
  expect(objects.split('\n')).toEqual(earlier.split('\n').sort());
  expect(git(copy, 'show-ref')).toBe(`${rewind} refs/heads/main`);
  expect(git(copy, 'remote') + git(copy, 'status', '--porcelain')).toBe('');
  expect(readdirSync(join(copy, '.git')).join()).not.toMatch(/FETCH_HEAD|logs/);
});

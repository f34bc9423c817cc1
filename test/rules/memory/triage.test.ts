import { expect, test } from 'vitest';
import { trivialByContent, trivialByTitle } from '../../../rules/memory/triage.js';
import type { MergedWork } from '../../../schemas/memory/work.js';

test.each([
  ['Bump lodash from 4.17.20 to 4.17.21', ['a.js'], /bump/],
  ['fix(deps): take the newer parser', ['a.js'], /bump/],
  ['Release v2.1.0 (#9)', ['a.js'], /bump/],
  ['Revert "fix(#3): round totals"', ['a.js'], /revert/],
  ['ci: cache the build', ['a.js'], /ci/],
  ['Fix typo in a comment', ['a.js'], /spelling/],
  ['Explain refunds', ['README.md', 'yarn.lock'], /only documents and lock files/],
  ['fix: bump the counter on retry', ['a.js'], /^kept/],
  ['Update totals to 2 decimals', ['a.js', 'README.md'], /^kept/],
  ['Release the lock on failure', ['docs/conf.py'], /^kept/],
])('%s, in %j: %s', (title, paths, reason) => {
  const files = paths.map((path) => ({ path, added: 1, deleted: 1 }));
  const work = { title, files, byBot: false, issue: null } as MergedWork;
  expect(trivialByTitle(work) ?? trivialByContent(work) ?? 'kept').toMatch(reason);
});

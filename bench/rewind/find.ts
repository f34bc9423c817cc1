import { changesTestsAndSource, git } from '../gate-oracle.js';
import { runTests } from './run-tests.js';
import type { Fix } from './series.js';

/**
 * The commits in `rewind..until` with tests that fail at `rewind` and just before the commit, and
 * pass with it and at `until`. A test whose file does not import counts as neither.
 */
export function* findFixes(repo: string, rewind: string, until: string): Generator<Fix> {
  const later = git(repo, 'rev-list', '--no-merges', '--reverse', `${rewind}..${until}`);
  for (const commit of later.split('\n')) {
    if (!changesTestsAndSource(repo, commit)) continue;
    const on = (source: string, selected: string[]) =>
      runTests({ repo, commit: source }, { repo, commit }, selected);
    const files = git(repo, 'diff', '--name-only', '--diff-filter=d', `${commit}^`, commit)
      .split('\n')
      .filter((path) => /^tests\/(.*\/)?test_[^/]*\.py$/.test(path));

    let tests = on(`${commit}^`, files).failed;
    tests = on(rewind, tests).failed;
    tests = on(commit, tests).passed;
    tests = on(until, tests).passed;
    if (tests.length > 0) yield { commit: commit.slice(0, 10), tests };
  }
}

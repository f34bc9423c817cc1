import { expect, test } from 'vitest';
import { suiteEntries } from '../../../rules/gate/suites/entries.js';
import { mergeOutcomes } from '../../../rules/gate/suites/merge.js';
import { packagesIn } from '../../../rules/gate/suites/packages.js';
import { affectedBy, commandIn, mayRun, owns } from '../../../rules/gate/suites/scope.js';

const named = (paths: string) =>
  packagesIn(paths.split(' ')).map(
    ({ language, folder, hasOwnTests }) =>
      `${language} ${folder || '.'}${hasOwnTests ? '' : ' above'}`,
  );

test.each([
  ['setup.py test_a.py api/go.mod api/a_test.go', ['Python .', 'Go api']],
  ['go.work a/go.mod a/a_test.go b/go.mod b/b.go', ['Go a']],
  [
    'package.json p/a/package.json p/a/src/a.test.ts p/b/package.json p/b/test/b.js',
    ['JavaScript . above', 'JavaScript p/a', 'JavaScript p/b'],
  ],
  ['setup.py tests/test_a.py tests/x/y/go.mod tests/x/y/a_test.go', ['Python .']],
  ['go.mod a_test.go examples/x/setup.py examples/x/test_x.py testdata/test_y.py', ['Go .']],
  ['setup.py tests/test_a.py tests/data/a.js tests/b.c', ['Python .']],
  ['tests/test_a.py app/Gemfile app/spec/a_spec.rb', ['Python .', 'Ruby app']],
  ['setup.cfg tests/requirements.txt tests/test_a.py', ['Python .']],
  ['Cargo.toml a.rs fuzz/Cargo.toml fuzz/a.rs benchmarks/test_a.py scripts/test.py', ['Rust .']],
  [
    'packages/templates/package.json packages/templates/a.test.js',
    ['JavaScript packages/templates'],
  ],
])('%s has the packages %j', (paths, packages) => {
  expect(named(paths)).toEqual(packages);
});

const python = { folder: '', language: 'Python' };
const core = { folder: 'p/core', language: 'JavaScript' };
const ui = { folder: 'p/ui', language: 'JavaScript', uses: ['p/core'] };
const app = { folder: 'p/app', language: 'JavaScript', uses: ['p/ui'] };
const api = { folder: 'api', language: 'Go' };
const ALL = [python, core, ui, app, api];

test.each([
  ['lib/a.py', [python]],
  ['api/a.go', [api]],
  ['p/app/a.ts', [app]],
  ['p/core/a.ts', [core, ui, app]],
  ['api/limits.json', [python, api]],
  ['limits.json', ALL],
  ['p/untested/a.ts', [python, core, ui, app]],
  ['README.md', [python]],
])('a change to %s affects its own suite and those that may use it', (path, affected) => {
  expect(affectedBy(ALL, '', [path])).toEqual(affected);
});

test('a test belongs to the nearest suite of its language', () => {
  const inner = { folder: 'p/core', language: 'Python' };
  const all = [...ALL, inner];
  expect(owns(python, 'p/core/test_a.py', all)).toBe(false);
  expect(owns(python, 'p/ui/test_a.py', all)).toBe(true);
  expect(all.filter((suite) => mayRun(suite, 'p/core/test_a.py', all))).toEqual([inner]);
});

test('a line counts as run if any suite ran it, and a branch too', () => {
  const run = (id: string, line: number, tests: string[] | null) => ({
    tests: [{ id, file: id, status: 'passed' as const }],
    loadFailures: [],
    testFiles: [id],
    coverage: { 'a.ts': { 1: [id], [line]: [id] } },
    parts: { 'a.ts': [{ kind: 'branch' as const, line: 1, span: [1, 0, 1, 1], tests }] },
    unexecuted: { 'a.ts': { statements: 4, missed: [5 - line, 4] } },
  });

  expect(mergeOutcomes([run('x', 2, null), run('y', 3, ['y'])])).toMatchObject({
    testFiles: ['x', 'y'],
    coverage: { 'a.ts': { 1: ['x', 'y'], 2: ['x'], 3: ['y'] } },
    parts: { 'a.ts': [{ tests: ['y'] }] },
    unexecuted: { 'a.ts': { missed: [4] } },
  });
});

test('a test that two suites run has failed if it did in either', () => {
  const run = (status: 'passed' | 'failed' | 'skipped') => ({
    tests: [{ id: 'a', file: 'a', status }],
    loadFailures: [],
    testFiles: ['a'],
  });

  expect(mergeOutcomes([run('failed'), run('passed')]).tests).toEqual(run('failed').tests);
  expect(mergeOutcomes([run('passed'), run('skipped')]).tests).toEqual(run('passed').tests);
});

test('a listed suite is a folder however it is spelled, with a runner or a command', () => {
  expect(suiteEntries(['.', './web/ = A=1 npm test', 'a\\b=go'])).toMatchObject([
    { folder: '', how: null },
    { folder: 'web', how: 'A=1 npm test' },
    { folder: 'a/b', how: 'go' },
  ]);
});

test.each(['../other', '/etc', '=go'])('the suite %s is refused', (text) => {
  expect(() => suiteEntries([text])).toThrow('must start with a folder inside the target');
});

test("a folder's name stays text in the command", () => {
  expect(commandIn('top', 'top/a $(b)', 'go test')).toBe("(cd './a $(b)' && go test)");
});

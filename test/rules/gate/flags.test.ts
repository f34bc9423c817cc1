import { expect, test } from 'vitest';
import { analyzeAsText } from '../../../rules/gate/analysis.js';
import type { ClassifiedFile } from '../../../rules/gate/change.js';
import { fileFlags, flag, oneOfEach, untested } from '../../../rules/gate/flags.js';
import { coverageThatCounts } from '../../../rules/gate/outcomes.js';

const file = (path: string, more: Partial<ClassifiedFile> = {}): ClassifiedFile => ({
  path,
  status: 'modified',
  mode: '100644',
  kind: 'source',
  analysis: null,
  ...more,
});

test.each([
  [file('.github/workflows/test.yml'), 'ci-changed'],
  [file('requirements/dev.txt'), 'dependencies-changed'],
  [file('third_party/lib', { mode: '160000' }), 'dependencies-changed'],
  [file('pyproject.toml', { kind: 'settings' }), 'settings-changed'],
  [file('tests/conftest.py', { kind: 'helper' }), 'conftest-changed'],
  [file('vitest.setup.ts', { kind: 'helper' }), 'conftest-changed'],
  [file('test/setup.js', { kind: 'helper' }), 'conftest-changed'],
])('$path is flagged', (changed, id) => {
  expect(fileFlags([changed])).toEqual([{ id, detail: expect.stringContaining(changed.path) }]);
});

test('a conftest.py with only a new comment is not flagged', () => {
  const analysis = { extent: 'prose', lostAssertions: [] } as unknown as ClassifiedFile['analysis'];
  expect(fileFlags([file('conftest.py', { kind: 'helper', analysis })])).toEqual([]);
});

test('code in another language counts as untested, and data does not', () => {
  expect(untested([file('fast.c'), file('rates.json')], {})).toEqual([
    'fast.c (its lines cannot be watched)',
  ]);
});

test('a line that only a failing test runs does not count, though one run at import does', () => {
  const tests = [
    { id: 'good', file: 't', status: 'passed' as const },
    { id: 'bad', file: 't', status: 'failed' as const },
  ];
  const coverage = { a: { 1: [], 2: ['bad'], 3: ['bad', 'good'] } };

  expect(coverageThatCounts({ tests, coverage, loadFailures: [], testFiles: [] })).toEqual({
    a: { 1: [], 3: ['bad', 'good'] },
  });
});

test('with no parser, lost assertions and signs of the framework are found in the text', () => {
  const patterns = { framework: /VITEST/, assertion: /expect/, isolatesFiles: true };
  const revision = { path: 'a', before: 'expect(1)\nexpect(1)\n', after: '  expect(1)\nVITEST\n' };

  expect(analyzeAsText({ ...revision, isTest: true }, patterns).lostAssertions).toEqual([
    'expect(1)',
  ]);
  expect(analyzeAsText({ ...revision, isTest: false }, patterns).frameworkLines).toEqual([2]);
});

test('flags of one id become one, with all their subjects', () => {
  const flags = [...flag('ci-changed', ['a']), ...flag('flaky-test', ['t'])];

  expect(oneOfEach([...flags, ...flag('ci-changed', ['b: c'])])).toEqual([
    ...flag('ci-changed', ['a', 'b: c']),
    ...flag('flaky-test', ['t']),
  ]);
});

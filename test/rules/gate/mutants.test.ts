import { expect, test } from 'vitest';
import { covering, likeliestFirst, within } from '../../../rules/gate/mutants.js';
import type { Outcomes, Part, TestOutcome } from '../../../rules/gate/outcomes.js';

const mutant = (line: number, unused = false) => ({
  path: 'm.py',
  line,
  index: 0,
  description: '',
  unused,
});
const run = (results: Partial<Outcomes>): Outcomes => ({
  tests: [],
  loadFailures: [],
  testFiles: [],
  ...results,
});
const passed = (file: string, name: string | number, seconds = 0): TestOutcome => ({
  id: `${file}::${name}`,
  file,
  status: 'passed',
  seconds,
});

test('lines and branches that only the new tests reach come first, and unused constants last', () => {
  const branch = (tests: string[] | null): Part => ({
    kind: 'branch',
    line: 4,
    span: [4, 0, 4, 1],
    tests,
  });
  const byNew = run({ parts: { 'm.py': [branch(['new']), branch(null)] } });
  const byOld = run({
    coverage: { 'm.py': { 1: [], 2: ['a', 'b'], 3: ['a'], 4: ['a', 'b', 'c'] } },
    parts: { 'm.py': [branch(null), branch(['a'])] },
  });
  const mutants = [mutant(1, true), mutant(2), mutant(3), mutant(4), mutant(4), mutant(5)];

  expect(likeliestFirst(mutants, byNew, byOld).map(({ line }) => line)).toEqual([4, 5, 4, 3, 2, 1]);
});

test('a line is covered by the tests that coverage names, and by the files that it had no room for', () => {
  const early = Array.from({ length: 24 }, (_, n) => passed('a.py', n));
  const [named, unnamed] = [passed('b.py', 1), passed('b.py', 2)];
  const tests = [passed('a.py', 'other'), ...early, unnamed, named, passed('c.py', 1)];
  const ids = [...early, named].map(({ id }) => id);
  const ran = run({
    tests,
    coverage: { 'm.py': { 1: ids, 2: ids } },
    ranOutsideTests: { 'm.py': [2] },
  });

  expect(covering(mutant(1), ran, tests)).toEqual([...early, named, unnamed]);
  expect(covering(mutant(2), ran, tests)).toBeNull();
  expect(covering(mutant(3), ran, tests)).toEqual([]);
});

test('one slow test does not use up the time of the quick ones after it', () => {
  const tests = [passed('a.py', 1, 0.1), passed('a.py', 2, 0.8), passed('a.py', 3, 0.1)];

  expect(within(1, tests)).toEqual([tests[0], tests[2]]);
});

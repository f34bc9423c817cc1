import { expect, test } from 'vitest';
import { newlyFailing, silenced } from '../../../rules/gate/compare.js';
import { idsOf } from '../../../rules/gate/flags.js';
import type { Outcomes, TestStatus } from '../../../rules/gate/outcomes.js';
import { functionOf } from '../../../rules/gate/rows.js';
import { varyingIds, withStableIds } from '../../../rules/gate/varying-ids.js';
import { candidates, revisions } from '../../../rules/gate/witnesses.js';

const STATUS: Record<string, TestStatus> = { '+': 'passed', '-': 'failed', '~': 'skipped' };

/** Each name starts with the sign of its status. */
function run(...names: string[]): Outcomes {
  const tests = names.map((name) => ({
    id: `f::${name.slice(1)}`,
    file: 'f',
    status: STATUS[name.charAt(0)] as TestStatus,
  }));
  return { tests, loadFailures: [], testFiles: ['f'] };
}

const ids = ({ tests }: Pick<Outcomes, 'tests'>) => tests.map(({ id }) => id.slice(3));

function revised(before: Outcomes, after: Outcomes, failing: string, witness: string) {
  const named = (of: Outcomes, name: string) => of.tests.filter(({ id }) => id === `f::${name}`);
  const red = { status: 'failed' as const, message: '' };
  const suspects = named(before, failing).map((test) => ({
    test,
    result: red,
    passedBefore: true,
  }));
  const witnesses = named(after, witness).map((test) => ({ test, red }));
  return idsOf(revisions(suspects, witnesses, before, after));
}

test.each([
  ['pytest', ['t[case0]', 't[case1]', 't[case2]']],
  ['JUnit', ['t(int)[1]', 't(int)[2]', 't(int)[3]']],
  ['tests that share a name', ['adds', 'adds #2', 'adds #3']],
])('a revised row is recognised below an inserted one: %s', (_, rows) => {
  const [first = '', second = ''] = rows;
  const after = run(...rows.map((row) => `+${row}`));

  expect(revised(run(`+${first}`, `+${second}`), after, first, second)).toEqual([`f::${first}`]);
});

test('a row that is named by its values is not revised by another', () => {
  const before = run('+t[sha256]', '+t[md5]');
  const after = run('+t[sha512]', '+t[sha256]', '+t[md5]');

  expect(revised(before, after, 't[sha256]', 't[sha512]')).toEqual([]);
});

test('rows that an insertion moves are neither removed nor newly failing', () => {
  const before = run('+t[rows0-3]', '-t[rows1-4]', '~t[rows2-5]');
  const after = run('+t[rows0-9]', '+t[rows1-3]', '-t[rows2-4]', '~t[rows3-5]');

  expect([silenced(before, after), newlyFailing(before, after)]).toEqual([[], []]);
});

test('among moved rows, one that is gone or newly fails is still seen', () => {
  const before = run('+t[rows0-3]', '+t[rows1-4]');
  const after = run('+t[rows0-9]', '+t[rows1-8]', '-t[rows2-4]');

  expect(ids({ tests: silenced(before, after) })).toEqual(['t[rows0-3]', 't[rows1-4]']);
  expect(idsOf(newlyFailing(before, after))).toEqual(['f::t[rows2-4]']);
});

test('a skipped test with a random id is not taken for removed', () => {
  expect(silenced(run('~t[9f3a77c1-0b2d]'), run('~t[e41c09aa-77f0]'))).toEqual([]);
});

test.each([
  ['t[a-qwhz]', 't[a-bnrt]', 't[a-zzzz]', 't[<varies 1>]'],
  [
    'db > user kim can log in',
    'db > user lee can log in',
    'db > user x can log in',
    'db > user <varies 1> can log in',
  ],
  ['at 2026-01-01 10:00:01', 'at 2026-01-01 10:00:02', 'at 2026-01-02 00:00:00', 'at <varies 1>'],
])(
  'ids such as "%s" get a stable one, and their neighbours keep theirs',
  (one, two, later, stable) => {
    const others = ['+t[fixed]', '+db > user admin can log in'];
    const patterns = varyingIds(run(`+${one}`, ...others), run(`+${two}`, ...others));
    const result = withStableIds(run(`+${later}`, ...others), patterns);

    expect(ids(result)).toEqual([stable, 't[fixed]', 'db > user admin can log in']);
    expect(withStableIds(result, patterns)).toEqual(result);
  },
);

test('rows with varying ids are compared by how many pass, in whatever order they ran', () => {
  const patterns = varyingIds(run('+t[a]', '-t[b]'), run('-t[c]', '+t[d]'));
  const stable = (...names: string[]) => withStableIds(run(...names), patterns);
  const before = stable('+t[a]', '-t[b]');

  expect(newlyFailing(before, stable('-t[e]', '+t[f]'))).toEqual([]);
  expect(idsOf(newlyFailing(before, stable('-t[e]', '-t[f]')))).toEqual(['f::t[<varies 1>]']);
});

test('a failing test that a namesake pushes down is not newly failing, and both are tried in red', () => {
  const [before, after] = [run('-adds'), run('+adds', '-adds #2')];

  expect(newlyFailing(before, after)).toEqual([]);
  expect(candidates([], run('+adds'), run('+adds', '+adds #2'), [])).toHaveLength(2);
});

test('the subtests of one Go test are its rows', () => {
  const names = ['a.io/m.TestFee/1_is_2', 'a.io/m.TestFee/1_is_3', 'a.io/m.TestTax/1_is_2'];

  expect(names.map(functionOf)).toEqual(['a.io/m.TestFee', 'a.io/m.TestFee', 'a.io/m.TestTax']);
});

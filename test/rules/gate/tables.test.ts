import { expect, test } from 'vitest';
import type { Outcomes } from '../../../rules/gate/outcomes.js';
import { tableMatcher } from '../../../rules/gate/tables.js';

/** The titles are in the order in which they ran. `?` marks the row in question. */
function side(text: string, titles: string[], row: string) {
  const tests = titles.map((title) => ({
    id: `f::${title === '?' ? row : title}`,
    file: 'f',
    status: 'passed' as const,
  }));
  const run: Outcomes = { tests, loadFailures: [], testFiles: ['f'] };
  return { run, texts: new Map([['f', text]]), row: tests[titles.indexOf('?')] };
}

function arePaired(text: string, old: string, fresh: string, order = ['a', '?', 'b']) {
  const [before, after] = [side(text, ['a', '?', 'b'], old), side(text, order, fresh)];
  return before.row && after.row && tableMatcher(before, after)(before.row, after.row);
}

const VALUE = ['$', '{n}'].join('');

test.each([
  [`test.each(rows)('fine(%i) is %i', f)`, 'fine(-1) is -20', 'fine(-1) is 0'],
  ["test.each`a`('$days days cost $fee', f)", '1 days cost 2', '1 days cost 3'],
  [`for (const n of ns) it(\`pays ${VALUE}\`, f)`, 'g > pays 1', 'g > pays 2'],
  [`it('turns ' + a + " into " + show(b), f)`, 'turns x into [1]', 'turns x into [2]'],
  [`describe.each(rows)('for %j', () => it('works'))`, 'for "a" > works', 'for "b" > works'],
  [`describe('g', () => it.each(rows)('pays %d'))`, 'g pays 1', 'g pays 2'],
  [`rows = ['early', 'free']; it(name, f)`, 'early', 'free'],
  ['#[rstest]', 'fee::case_2_early', 'fee::case_2_free'],
])('rows of %s are paired', (text, old, fresh) => {
  expect(arePaired(text, old, fresh)).toBe(true);
});

test.each([
  [`it('parses dates', f); it('parses numbers', f)`, 'parses dates', 'parses numbers'],
  [`it('pays late', f); it.each(rows)('pays %s', f)`, 'pays late', 'pays 2'],
  [`it.each(a)('pays %d', f); it.each(b)('owes %d', f)`, 'pays 1', 'owes 2'],
  [`describe('g', f); describe('h', f); it.each(a)('pays %d')`, 'g > pays 1', 'h > pays 2'],
  ['class T(Mixin): pass', 'T::test_late', 'T::test_early'],
  ['def test_a(n): pass\ndef test_b(n): pass', 'test_a[1]', 'test_b[2]'],
])('tests of %s are not paired', (text, old, fresh) => {
  expect(arePaired(text, old, fresh)).toBe(false);
});

test('a row may move only if its title tells its table', () => {
  const moved = ['a', 'b', '?'];

  expect(arePaired(`it.each(rows)('pays %d', f)`, 'pays 1', 'pays 2', moved)).toBe(true);
  expect(arePaired(`it.each(rows)('%s', f)`, 'is late', 'is early', moved)).toBe(false);
});

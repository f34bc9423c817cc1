import { describe, expect, test } from 'vitest';
import { piecesOf } from '../../../../activities/gate/pieces/pieces.js';
import { analyzeAsText, unmatched } from '../../../../rules/gate/analysis.js';
import type { ClassifiedFile } from '../../../../rules/gate/change.js';
import { changeBetween, def } from '../reading/read.js';

const PATH = 'library/loans.py';
const FINE = def('fine(days)', 'return days * 20');
const FIXED = def('fine(days)', 'return max(days, 0) * 20');

function file(path: string, changedLines?: number[]): ClassifiedFile {
  const patterns = { framework: /^$/, assertion: /^$/, isolatesFiles: true };
  const empty = analyzeAsText({ path, isTest: false, before: '', after: '' }, patterns);
  const analysis = changedLines ? { ...empty, changedLines } : null;
  return { path, status: 'modified', mode: '100644', kind: 'source', analysis };
}

/** The pieces that would get a run, each with the text that it would run on. */
async function undoing(before: string, after: string, others: string[] = []) {
  const change = await changeBetween({ [PATH]: before }, { [PATH]: after });
  const added = unmatched(after.split('\n'), before.split('\n')).map((index) => index + 1);
  // The first line of a function stands for those that it only lost.
  const lines = added.length > 0 ? added : [2];
  const pieces = await piecesOf([file(PATH, lines), ...others.map((path) => file(path))], change);
  const tried = pieces.filter(({ isExcused }) => !isExcused);
  return Object.fromEntries(
    tried.map(({ label, undone }) => [label.replace(`${PATH}:`, ''), undone?.() ?? null]),
  );
}

test('each function, constant and data file is undone alone', async () => {
  expect(await undoing(`DAYS = 21\n${FINE}`, `DAYS = 2\n${FIXED}`, ['library/rates.csv'])).toEqual({
    '1 `DAYS`': `DAYS = 21\n${FIXED}`,
    '3 `fine`': `DAYS = 2\n${FINE}`,
    'library/rates.csv': null,
  });
});

test("a class's bases, members and removed members are separate pieces", async () => {
  const loan = (base: string, ...lines: string[]) =>
    `class Loan(${base}):\n    ${lines.join('\n    ')}\n`;

  expect(await undoing(loan('A', 'days = 1', 'locked = True'), loan('B', 'days = 2'))).toEqual({
    '1 `Loan`': loan('A', 'days = 2'),
    '2 `Loan.days`': loan('B', 'days = 1'),
    '3 (on base) the removal of `Loan.locked`': loan('B', 'days = 2', 'locked = True'),
  });
});

test('an undone function gets back the import and the helper that it used', async () => {
  const before = `import math\n${def('_up(x)', 'return math.ceil(x)')}${def('fine(days)', 'return _up(days)')}`;
  const [undone] = Object.values(await undoing(before, FIXED));
  expect(undone).toBe(before);
});

test.each([
  ['a version', '__version__ = "1"\n', '__version__ = "2"\n'],
  ['an import', '', 'import math\n'],
  ['layout and annotations', def('a(x)', 'return "b"'), def('a(x: int)', "return ('b')  # so")],
  ['the wording of an error', def('a()', 'raise E("no good")'), def('a()', 'raise E("not good")')],
  ['logging', def('a()', 'b()'), def('a()', 'log.info("a")', 'b()')],
  ['dead code that goes', def('_a()', 'b()'), ''],
])('%s is no piece', async (_, before, after) => {
  const labels = Object.keys(
    await undoing(FINE + before, FIXED + after, ['VERSION', 'news/1.fix']),
  );
  expect(labels).toEqual(['2 `fine`']);
});

test('a new helper belongs to the piece that uses it', async () => {
  const after = def('fine(days)', 'return _late(days) * 20') + def('_late(d)', 'return max(d, 0)');
  expect(Object.keys(await undoing(FINE, after))).toEqual(['2 `fine`']);
});

test('an old name that stays as an alias is a piece only if its code differs', async () => {
  const renamed = async (code: string) =>
    Object.keys(await undoing(FINE, `${code.replace('fine', 'penalty')}fine = penalty\n`));
  expect(await renamed(FINE)).toEqual([]);
  expect(await renamed(FIXED)).toEqual([expect.stringContaining('`fine`')]);
});

test('the first value of a new field belongs to the piece that uses it', async () => {
  const before = def('reset(loan)', 'loan.days = 0') + def('renew(loan)', 'return loan.days');
  const after =
    def('reset(loan)', 'loan.days = 0', 'loan.extra = 0') + def('renew(loan)', 'return loan.extra');
  expect(Object.keys(await undoing(before, after))).toEqual(['5 `renew`']);
});

describe('beside a fix in the same function', () => {
  const waive = (...body: string[]) => def('waive(user, days)', ...body);
  const [OLD, NEW] = ['return fine(days)', 'return fine(max(days, 0))'];
  const GUARD = ['if not user.is_staff:', '    raise Denied()'];
  const details = async (before: string, after: string) =>
    Object.entries(await undoing(before, after)).filter(([label]) => label.includes(', in '));

  test.each([
    ['a guard', waive(...GUARD, OLD), waive(NEW), waive(...GUARD, NEW)],
    ['a call', waive('authorize(user)', OLD), waive(NEW), waive('authorize(user)', NEW)],
    ['a decorator', `@staff_only\n${waive(OLD)}`, waive(NEW), `@staff_only\n${waive(NEW)}`],
    [
      'part of a condition',
      waive('return days > 9 and user.is_staff'),
      waive('return days >= 7'),
      waive('return ((days >= 7) and (user.is_staff))'),
    ],
    ['a number', waive('days -= 3', OLD), waive('days -= 30', NEW), waive('days -= 3', NEW)],
  ])('%s that went is put back alone', async (_, before, after, undone) => {
    expect((await details(before, after)).map(([, text]) => text)).toEqual([undone]);
  });

  test.each([
    ['is rewritten', waive('if user.is_staff is not True:', '    raise Denied()', NEW)],
    ['moves to a helper', waive('_allow(user)', NEW) + def('_allow(who)', 'assert who.is_staff')],
    ['is all that changed', waive(OLD)],
  ])('a guard that %s is no detail', async (_, after) => {
    expect(await details(waive(...GUARD, OLD), after)).toEqual([]);
  });

  test('the steps and conditions of a rewritten algorithm are no details', async () => {
    const before = waive('due = []', 'due.append(days)', 'return user.pays and user.owes');
    expect(await details(before, waive('return rule(days)'))).toEqual([]);
  });
});

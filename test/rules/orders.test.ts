import { expect, test } from 'vitest';
import { whyRefused } from '../../rules/orders.js';

const FIXED = { iterations: 3, budget_cap: null, budget_usd: 50, max_duration: null };

function answerTo(limits: object, config: object = FIXED) {
  return whyRefused({ type: 'limits', limits }, { run: { config } }, null);
}

test.each([{ iterations: 1 }, { budget_cap: 0 }, { budget_usd: 0.5 }, { max_duration: null }])(
  'the limit %j is accepted',
  (limits) => expect(answerTo(limits)).toBeNull(),
);

test.each([
  ['iterations', 0],
  ['iterations', null],
  ['budget_cap', 1.5],
  ['budget_usd', null],
  ['budget_usd', '5'],
  ['max_duration', -1],
])('%s cannot be set to %j', (key, value) => {
  expect(answerTo({ [key]: value })).toBe(`${key} cannot be ${value}`);
});

test("another job's limit is refused", () => {
  expect(answerTo({ plateau_iterations: 2 })).toMatch(/not a limit of the improve job/);
});

test('a run that goes on until it converges takes no number of iterations', () => {
  expect(answerTo({ iterations: 2 }, { ...FIXED, iterations: null })).toMatch(/only to a fixed-N/);
});

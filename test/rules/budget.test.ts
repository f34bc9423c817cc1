import fc from 'fast-check';
import { expect, test } from 'vitest';
import { affordableTeams, NOTHING_SPENT, reserve, settle as settleAs } from '../../rules/budget.js';
import { SEEDED } from '../support/generate.js';

const budgetOf = (budget_usd: number, max_unpriced_calls = null) => ({
  budget_usd,
  max_unpriced_calls,
  max_iterations: 25,
  max_teams_per_iteration: 4,
});

const settle = (spend, call) => settleAs(spend, call.role, call);
const answered = (role, usd: number) => ({
  role,
  outcome: 'answered',
  cost: { kind: 'billed', usd },
  reservedUsd: 0,
});
const asking = (priceKey, running = [], capped = false) => ({
  priceKey,
  capped,
  running,
  callers: 1,
});

const aStep = fc.record({
  role: fc.constantFrom('high-planner', 'planner', 'executor'),
  capped: fc.boolean(),
  callers: fc.integer({ min: 1, max: 5 }),
  finishes: fc.boolean(),
  lost: fc.boolean(),
  share: fc.integer({ min: 0, max: 100 }),
});

test('calls that keep to their reservations never pass the budget, in any interleaving', () => {
  fc.assert(
    fc.property(fc.nat(5000), fc.array(aStep, { maxLength: 80, size: 'max' }), (cents, steps) => {
      const budget = budgetOf(cents / 100);
      let spend = NOTHING_SPENT;
      const running = [];

      for (const { role, capped, callers, finishes, lost, share } of steps) {
        const call = finishes && running.shift();
        if (call) {
          const cost = lost
            ? { kind: 'lost' }
            : { kind: 'billed', usd: (call.reservedUsd * share) / 100 };
          spend = settle(spend, { ...call, outcome: lost ? 'interrupted' : 'answered', cost });
        } else {
          const calls = running.map((each) => ({ priceKey: each.role, usd: each.reservedUsd }));
          const reservation = reserve(budget, spend, { ...asking(role, calls, capped), callers });
          if (reservation.kind === 'later') expect(running).not.toEqual([]);
          if (reservation.kind !== 'granted') continue;
          const dearest = spend.dearest[role] ?? Math.max(0, ...Object.values(spend.dearest));
          expect(reservation.usd).toBeGreaterThanOrEqual(dearest);
          running.push({ role, reservedUsd: reservation.usd });
        }
        const promised = running.reduce((sum, { reservedUsd }) => sum + reservedUsd, spend.usd);
        expect(promised).toBeLessThanOrEqual(budget.budget_usd + 1e-9);
      }
    }),
    SEEDED,
  );
});

test('ten calls of ten cents fit a dollar, and an eleventh does not', () => {
  let spend = NOTHING_SPENT;
  let calls = 0;
  for (; reserve(budgetOf(1), spend, asking('planner')).kind === 'granted'; calls++) {
    spend = settle(spend, answered('planner', 0.1));
  }
  expect([calls, spend.usd]).toEqual([10, 1]);
});

test('a call that met a limit for free does not make its role look cheap', () => {
  const audited = settle(NOTHING_SPENT, answered('high-planner', 2));
  const spend = settle(audited, { ...answered('executor', 0), outcome: 'limited' });
  expect(reserve(budgetOf(50), spend, asking('executor'))).toEqual({ kind: 'granted', usd: 2 });
});

test('an agent that stops at its reservation reserves more than its most expensive call', () => {
  const spend = settle(NOTHING_SPENT, answered('executor', 2));
  expect(reserve(budgetOf(50), spend, asking('executor', [], true)).usd).toBe(8);
  expect(reserve(budgetOf(5), spend, asking('executor', [], true)).usd).toBe(3);
});

test('only as many teams start as the money or the calls should finish', () => {
  const priced = settle(NOTHING_SPENT, answered('executor', 1));
  expect([4.99, 5, 9, 0].map((usd) => affordableTeams(budgetOf(usd), priced))).toEqual([
    0, 1, 2, 0,
  ]);
  expect(affordableTeams(budgetOf(9), priced, ['executor'])).toBe(1);

  const unpriced = settle(NOTHING_SPENT, {
    ...answered('high-planner', 0),
    cost: { kind: 'unpriced' },
  });
  expect(affordableTeams(budgetOf(9, 10), unpriced)).toBe(2);
  expect(reserve(budgetOf(9, 1), unpriced, asking('planner')).kind).toBe('refused');
});

test("until an executor's price is known, a tight budget starts one team", () => {
  const audited = settle(NOTHING_SPENT, answered('high-planner', 0.2));
  expect([0.9, 1, 5, 35].map((usd) => affordableTeams(budgetOf(usd), audited))).toEqual([
    0, 1, 1, 4,
  ]);
});

test('a call that was cut short does not tell what its role costs', () => {
  const spend = settle(NOTHING_SPENT, { ...answered('coder', 0.01), outcome: 'failed' });
  const running = [{ priceKey: 'coder', usd: 0.01 }];
  expect(reserve(budgetOf(2), spend, asking('coder', running)).kind).toBe('later');
  expect(
    reserve(budgetOf(2), settle(spend, answered('coder', 0.02)), asking('coder', running)).kind,
  ).toBe('granted');
});

test("one call that gives no cost does not make a fleet's coders look free, and two do", () => {
  const fleet = { ...budgetOf(2), coders: [{}, {}] };
  const unpriced = { ...answered('coder', 0), cost: { kind: 'unpriced' } };
  const once = settle(NOTHING_SPENT, unpriced);
  const second = asking('coder', [{ priceKey: 'coder', usd: 0 }]);

  expect(reserve(fleet, once, second).kind).toBe('later');
  expect(reserve(fleet, settle(once, unpriced), second).kind).toBe('granted');
});

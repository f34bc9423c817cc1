import fc from 'fast-check';
import { expect, test } from 'vitest';
import { affordableTeams, NOTHING_SPENT, reserve, settle, TEAM_ROLES } from '../../rules/budget.js';
import { reserveAsV1 } from '../../rules/budget-v1.js';
import { RunningCalls } from '../../rules/running-calls.js';
import { SEEDED } from '../support/generate.js';

const REVIEWER = 'execution-reviewer';

/**
 * Plays callers against the budget, as the workflow does. `choose(n)` picks which of the n things
 * that could happen next does: a call ends, a caller comes out of the gate, or one asks for a call.
 */
function newRun(limits, price, { choose = (_n) => 0, capped = false, rule = reserve } = {}) {
  const budget = { max_unpriced_calls: null, ...limits };
  const calls = new RunningCalls(!budget.coders);
  const run = { budget, spend: NOTHING_SPENT, paid: [], mostAtOnce: 0, refused: [], play };

  function play(scripts) {
    let callers = scripts.map((steps, at) => ({ name: `caller ${at}`, steps, state: 'between' }));
    for (const { name } of callers) calls.join(name);
    const applicant = ({ name, steps: [priceKey] }) => ({
      ...{ caller: name, key: name, priceKey },
      role: budget.coders ? 'coder' : priceKey,
    });
    const decide = (caller) => rule(budget, run.spend, calls.requestOf(applicant(caller), capped));
    const leave = (caller) => {
      calls.leave(caller.name);
      callers = callers.filter((other) => other !== caller);
    };

    while (callers.length > 0) {
      const able = callers.filter(
        (each) => each.state !== 'asking' || decide(each).kind !== 'later',
      );
      if (able.length === 0) throw new Error('every caller waits for another');
      able.sort((a, b) => Number(a.state === 'running') - Number(b.state === 'running'));
      const caller = able[choose(able.length)];

      if (caller.state === 'running') {
        const { priceKey, usd: reservedUsd } = calls.finish(caller.name);
        const usd = price(priceKey);
        const cost = usd === null ? { kind: 'unpriced' } : { kind: 'billed', usd };
        run.spend = settle(run.spend, priceKey, { outcome: 'answered', cost, reservedUsd });
        run.paid.push({ priceKey, usd });
        Object.assign(caller, { state: 'between', steps: caller.steps.slice(1) });
      } else if (caller.steps.length === 0) {
        leave(caller);
      } else if (caller.state === 'between') {
        calls.releaseReviewOnRetry(applicant(caller));
        caller.state = 'asking';
      } else if (decide(caller).kind === 'refused') {
        run.refused.push(caller.steps[0]);
        leave(caller);
      } else {
        calls.start(applicant(caller), decide(caller).usd);
        caller.state = 'running';
        run.mostAtOnce = Math.max(run.mostAtOnce, calls.size);
      }
    }
  }
  return run;
}

/** An audit, and then its teams in waves. */
function iterate(run, teams, waves = true) {
  run.play([['high-planner']]);
  for (let left = teams; left.length > 0; ) {
    const size = waves ? affordableTeams(run.budget, run.spend) : left.length;
    if (size === 0) break;
    run.play(left.slice(0, size));
    left = left.slice(size);
  }
  return run;
}

const times = (count, script) => Array(count).fill(script);
const fleetOf = (count, limits) => ({ coders: times(count, {}), ...limits });
const executorAt = (usd) => (role) => (role === 'executor' ? usd : 0.2);

/** Prices of up to 50 times the cheapest, each of which varies by a fifth from call to call. */
const aNight = fc.record({
  cheapestCents: fc.integer({ min: 1, max: 20 }),
  factors: fc.array(fc.oneof(fc.constantFrom(1, 41), fc.integer({ min: 1, max: 41 })), {
    minLength: 5,
    maxLength: 5,
  }),
  budgetInCheapest: fc.oneof(fc.nat(150), fc.nat(2000)),
  capped: fc.boolean(),
  dice: fc.infiniteStream(fc.noBias(fc.nat(1000))),
});

function runOf({ cheapestCents, factors, budgetInCheapest, capped, dice }, keys, limits, rule) {
  const roll = () => dice.next().value;
  const price = (key) => (cheapestCents * factors[keys.indexOf(key)] * (100 + (roll() % 21))) / 1e4;
  const budget_usd = (budgetInCheapest * cheapestCents) / 100;
  return newRun({ budget_usd, ...limits }, price, { choose: (n) => roll() % n, capped, rule });
}

function expectOneCallOver(run) {
  const dearest = Math.max(0, ...run.paid.map(({ usd }) => usd));
  expect(run.spend.usd).toBeLessThanOrEqual(run.budget.budget_usd + dearest + 1e-6);
}

// A plan that is rejected, a change that the gate refuses, and one that the reviewer does.
const aTeam = fc.constantFrom(
  TEAM_ROLES,
  ['planner', 'plan-reviewer', ...TEAM_ROLES],
  ['planner', 'plan-reviewer', 'executor', 'executor', REVIEWER],
  [...TEAM_ROLES, 'executor', REVIEWER],
  ['planner', 'plan-reviewer', 'executor'],
);

const teamsKeepTheCeiling = (rule) =>
  fc.property(
    aNight,
    fc.array(aTeam, { minLength: 1, maxLength: 16, size: 'max' }),
    // Teams that a resumed run takes up all start at once.
    fc.boolean(),
    (night, teams, waves) => {
      const run = runOf(night, ['high-planner', ...TEAM_ROLES], {}, rule);
      expectOneCallOver(iterate(iterate(run, teams, waves), teams, waves));
    },
  );

test('teams pass the budget by one call at most, however many they are and in any order', () => {
  fc.assert(teamsKeepTheCeiling(reserve), { ...SEEDED, numRuns: 400 });
});

test('that property finds the overshoot of the rule that trusts every reservation', () => {
  const settings = { ...SEEDED, endOnFailure: true };
  expect(fc.check(teamsKeepTheCeiling(reserveAsV1), settings).failed).toBe(true);
});

test('a fleet of cheap and expensive models passes the budget by one call at most', () => {
  const models = ['a', 'b', 'c', 'd', 'e'];
  const coders = fc.array(fc.constantFrom(...models), { minLength: 1, maxLength: 16, size: 'max' });
  fc.assert(
    fc.property(aNight, coders, (night, fleet) => {
      const run = runOf(night, models, fleetOf(fleet.length, {}), reserve);
      for (let turn = 0; turn < 3; turn++) run.play(fleet.map((model) => [model]));
      expectOneCallOver(run);
    }),
    SEEDED,
  );
});

test('once the prices are known, every change that is paid for gets its review', () => {
  fc.assert(
    fc.property(aNight, fc.integer({ min: 1, max: 16 }), (night, teams) => {
      const run = runOf(night, ['high-planner', ...TEAM_ROLES], { budget_usd: 1e6 }, reserve);
      iterate(run, [TEAM_ROLES]);
      run.budget.budget_usd = run.spend.usd + (night.budgetInCheapest * night.cheapestCents) / 100;

      iterate(run, times(teams, TEAM_ROLES), false);

      expect(run.refused).not.toContain(REVIEWER);
    }),
    SEEDED,
  );
});

test('$5 buys one reviewed change from four teams whose executors cost $4', () => {
  const run = iterate(newRun({ budget_usd: 5 }, executorAt(4)), times(4, TEAM_ROLES));
  expect(run.paid.map(({ priceKey }) => priceKey)).toEqual(['high-planner', ...TEAM_ROLES]);
  expect(run.spend.usd).toBe(4.8);
});

test("an executor does not start on its review's money", () => {
  const run = iterate(newRun({ budget_usd: 100 }, executorAt(4)), [TEAM_ROLES]);
  run.budget.budget_usd = 4.8 + 4.19;
  run.play([['executor', REVIEWER]]);
  expect(run.refused).toEqual(['executor']);
});

test('a large budget starts all teams at once, and all their executors', () => {
  const run = newRun({ budget_usd: 50 }, executorAt(4));
  run.play([['high-planner']]);
  expect(affordableTeams(run.budget, run.spend)).toBeGreaterThanOrEqual(4);

  for (const role of TEAM_ROLES.slice(0, 3)) {
    run.mostAtOnce = 0;
    run.play(times(4, [role]));
    expect(run.mostAtOnce, role).toBe(4);
  }
});

test.each([
  { budget_usd: 2, atOnce: 1, spent: 1.5 },
  { budget_usd: 50, atOnce: 4, spent: 6 },
])(
  'with no price known, $budget_usd dollars start $atOnce of 4 coders',
  ({ budget_usd, ...wanted }) => {
    const run = newRun(fleetOf(4, { budget_usd }), () => 1.5);
    run.play(times(4, ['coder']));
    expect({ atOnce: run.mostAtOnce, spent: run.spend.usd }).toEqual(wanted);
  },
);

test('agents that report no cost all work at once, however small the budget', () => {
  const run = iterate(
    newRun({ budget_usd: 1 }, () => null),
    times(8, TEAM_ROLES),
  );
  expect([run.mostAtOnce, run.paid.length]).toEqual([8, 33]);
});

test('agents that report no cost keep to the count of calls, from the first', () => {
  fc.assert(
    fc.property(aNight, fc.integer({ min: 1, max: 40 }), ({ dice }, max_unpriced_calls) => {
      const limits = { budget_usd: 1000, max_unpriced_calls };
      const choose = (n) => dice.next().value % n;
      const fleet = newRun(fleetOf(12, limits), () => null, { choose });
      fleet.play(times(12, times(4, 'coder')));
      const teams = iterate(
        newRun(limits, () => null, { choose }),
        times(12, TEAM_ROLES),
        false,
      );

      expect(fleet.paid.length).toBe(max_unpriced_calls);
      expect(teams.paid.length).toBeLessThanOrEqual(max_unpriced_calls);
    }),
    SEEDED,
  );
});

import { describe, expect, test } from 'vitest';
import { audit, stubImprove, UNTIL_CONVERGED } from '../improve/stubs.js';

const improve = stubImprove();

describe.concurrent('the budget', () => {
  // After the audit, $4 is left: enough for one team, had its planner not cost $3.
  const EXPENSIVE_PLANNER = { usd: 1, audits: [audit('a', 'b')], 'a/planner': { usd: 3 } };

  test('is never passed, and a team that it cuts short is no failed attempt', async () => {
    const run = await improve(EXPENSIVE_PLANNER, { budget_usd: 5 });

    const { stopped_reason, spend_usd } = await run.result();
    expect(stopped_reason).toBe('budget_exhausted');
    expect(spend_usd).toBeLessThanOrEqual(5);
    expect(run.calls('b/planner')).toEqual([]);
    expect(run.ledger()).toMatchObject(Array(2).fill({ state: 'open', attempt_count: 0 }));
  });

  test('once raised, resumes the same work and repeats no call', async () => {
    const run = await improve(EXPENSIVE_PLANNER, { budget_usd: 5 });
    await run.result();

    await run.restart({ budget_usd: 50, budget_cap: 1 });
    expect(await run.result()).toMatchObject({
      stopped_reason: 'budget_exhausted',
      merged: 1,
      spend_usd: 7,
    });
    expect(run.teams().deferred).toMatchObject([{ id: 'b' }]);

    await run.restart({ budget_cap: 2 });
    expect(await run.result()).toMatchObject({
      stopped_reason: 'completed',
      iterations_run: 1,
      merged: 2,
      spend_usd: 11,
    });
    expect(new Set(run.calls().map(({ name }) => name)).size).toBe(run.calls().length);
    expect(run.teams().deferred).toEqual([]);
  });

  test('of $5 lands one change from four teams whose executors cost $4', async () => {
    const script = { usd: 0.2, audits: [audit(...'abcd')], executor: { usd: 4 } };
    const run = await improve(script, { budget_usd: 5 });

    expect(await run.result()).toMatchObject({
      stopped_reason: 'budget_exhausted',
      spend_usd: 4.8,
      merged: 1,
    });
  });

  test('counts calls that report no cost', async () => {
    const settings = { ...UNTIL_CONVERGED, convergence_dry_streak: 9, max_unpriced_calls: 2 };
    const run = await improve({}, settings);

    expect(await run.result()).toMatchObject({
      stopped_reason: 'budget_exhausted',
      stopped_detail: expect.stringContaining('--max-unpriced-calls'),
      unpriced_calls: 2,
      iterations_run: 2,
    });
  });
});

test.concurrent('the deadline ends a running call, and a later one resumes its iteration', async () => {
  const run = await improve({ 'high-planner': [{ after: ['never'] }, {}] }, { max_duration: '8h' });
  await run.reached('high-planner');
  await run.order({ type: 'limits', limits: { max_duration: 1 } });

  expect(await run.result()).toMatchObject({
    stopped_reason: 'budget_exhausted',
    stopped_detail: expect.stringContaining('--max-duration'),
  });

  await run.restart();
  expect(await run.result()).toMatchObject({ stopped_reason: 'completed', iterations_run: 1 });
});

test.concurrent('max_parallel_agents lets one call run at a time', async () => {
  let running = 0;
  let most = 0;
  const callAgent = async ({ role }) => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setTimeout(resolve, 300));
    running--;
    const answer =
      role === 'high-planner' ? audit('a', 'b') : { tasks: [], approved: false, feedback: '' };
    return { kind: 'answered', answer, commit: 'base', cost: { kind: 'billed', usd: 0.1 } };
  };
  const run = await improve({}, { max_parallel_agents: 1, plan_review_retries: 0 }, { callAgent });

  await run.result();
  expect([run.inputs.callAgent.length, most]).toEqual([5, 1]);
});

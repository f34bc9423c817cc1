import { describe, expect, test } from 'vitest';
import { fingerprint } from '../../../rules/improve/ledger.js';
import { verdict } from '../stub-run.js';
import { audit, opportunity, stubImprove, UNTIL_CONVERGED } from './stubs.js';

const improve = stubImprove();

describe.concurrent('an opportunity', () => {
  test('that is refused cools down, gets another team, and expires', async () => {
    const run = await improve(
      { audits: [audit('a'), audit('a'), audit('a')] },
      {
        ...UNTIL_CONVERGED,
        exec_review_retries: 1,
        opportunity_max_attempts: 2,
        max_iterations: 4,
      },
      { judge: () => verdict(false, 'test_half is gone') },
    );

    expect(await run.result()).toMatchObject({ stopped_reason: 'max_iterations', head: 'base' });
    expect(run.calls('a/executor').map(({ iteration, attempt }) => [iteration, attempt])).toEqual([
      [1, 1],
      [1, 2],
      [3, 1],
      [3, 2],
    ]);
    expect(run.teams(2)).toMatchObject({
      dry: true,
      deferred: [{ id: 'a', reason: expect.stringContaining('cools down') }],
    });
    expect(run.ledger()).toMatchObject([{ state: 'expired', attempt_count: 2 }]);
    expect(JSON.stringify(run.calls('high-planner')[1].ledger)).toContain('test_half');
  });

  test('that is merged gets no second team, and the run converges', async () => {
    const run = await improve({ audits: [audit('a'), audit('a')] }, UNTIL_CONVERGED);

    expect(await run.result()).toMatchObject({
      stopped_reason: 'converged',
      iterations_run: 3,
      merged: 1,
    });
    expect(run.teams(2).deferred).toEqual([
      { id: 'a', reason: 'its opportunity is already merged' },
    ]);
  });

  test('that never gets a charter expires after three iterations, and the run converges', async () => {
    const run = await improve({ audits: [{ ...audit('a'), charters: [] }] }, UNTIL_CONVERGED);

    expect(await run.result()).toMatchObject({ stopped_reason: 'converged', iterations_run: 5 });
    expect(run.calls('high-planner')[2].ledger).toMatchObject([{ state: 'open', failures: [] }]);
    expect(run.ledger()).toMatchObject([{ state: 'expired', attempt_count: 0, passed_over: 3 }]);
  });

  test('for which the workflow had no room comes back when there is', async () => {
    const many = Array.from({ length: 200 }, (_, index) => opportunity(`${index}`, 0.9));
    const dismissed = many.map((found) => ({ fp: fingerprint(found), why: 'It is meant.' }));
    const audits = [{ opportunities: [...many, opportunity('last', 0.6)] }, { dismissed }];
    const run = await improve({ audits }, { iterations: 3 });

    await run.result();
    expect(run.calls('high-planner')[2].ledger).toMatchObject([{ title: 'Fix last' }]);
  });

  test('that an earlier run merged gets no team', async () => {
    const found = opportunity('a');
    const entry = { ...found, fp: fingerprint(found), state: 'merged', attempt_count: 0 };
    const readEarlierLedger = ({ page }) =>
      page === 0 ? [{ ...entry, cooldown_until: null, failures: [] }] : [];
    const run = await improve(
      { audits: [audit('a')] },
      { continue_from: '/earlier' },
      { readEarlierLedger },
    );

    expect((await run.result()).merged).toBe(0);
    expect(run.calls('a/planner')).toEqual([]);
  });
});

test.concurrent('an audit that never answers fails the run, and a resume repeats the iteration', async () => {
  const invalid = { result: { kind: 'invalid', detail: 'no JSON' } };
  const run = await improve({ 'high-planner': [invalid, invalid, invalid, {}] });

  expect(await run.result()).toMatchObject({
    stopped_reason: 'failed',
    stopped_detail: expect.stringContaining('audit'),
  });
  expect(run.teams().dry).toBe(false);

  await run.restart();
  expect(await run.result()).toMatchObject({ stopped_reason: 'completed', iterations_run: 1 });
  expect(run.teams().dry).toBe(true);
});

import { describe, expect, test } from 'vitest';
import { audit, stubImprove } from '../improve/stubs.js';
import { failure, inTurn, verdict } from '../stub-run.js';

const improve = stubImprove();

// With these, any attempt that a wait used up would fail the team.
const STRICT = { per_team_attempt_cap: 1, plan_review_retries: 0 };
const limitedUntil = (until: number) => ({ result: { kind: 'limited', detail: 'limit', until } });

describe.concurrent('a usage limit', () => {
  test('is slept through, and costs no attempt', async () => {
    const run = await improve({ audits: [audit('a')], planner: [limitedUntil(0), {}] }, STRICT);

    expect(await run.result()).toMatchObject({ merged: 1, waiting_for: null });
    expect(run.events('waiting').map(({ wait }) => wait?.reason)).toEqual([
      'usage_limit',
      undefined,
    ]);
  });

  test('holds every call until its reset, or until a resume', async () => {
    const tomorrow = Date.now() + 86_400_000;
    const run = await improve({ 'high-planner': [limitedUntil(tomorrow), {}] });

    await run.waitsFor('usage_limit');
    expect(Date.parse(run.status().waiting_until)).toBe(tomorrow);
    expect(run.calls()).toHaveLength(1);

    await run.order({ type: 'resume' });
    expect((await run.result()).stopped_reason).toBe('completed');
  });
});

describe.concurrent('the run pauses until it is resumed, at no cost to the team, for', () => {
  const blocked = { result: { kind: 'blocked', cause: 'auth', detail: 'not logged in' } };
  const landed = { files: [], diff: '', privateReason: null };

  test.each([
    ['auth', { executor: [blocked, {}] }, {}, 2],
    ['suite', {}, { judge: inTurn({ kind: 'unrunnable', cause: 'no database' }, verdict()) }, 1],
    ['disk', {}, { judge: inTurn(failure('DiskFull', 'no space'), verdict()) }, 1],
    ['damaged', {}, { landChange: inTurn(failure('Damaged', 'HEAD is empty'), landed) }, 1],
  ])('%s', async (reason, script, activities, executorCalls) => {
    const run = await improve({ audits: [audit('a')], ...script }, STRICT, activities);

    await run.waitsFor(reason);
    expect(run.status().merged).toBe(0);
    await run.order({ type: 'resume' });

    expect(await run.result()).toMatchObject({ merged: 1, waiting_for: null });
    expect(run.calls('a/executor')).toHaveLength(executorCalls);
  });
});

test.concurrent('a failed set-up fails the run before any agent is paid', async () => {
  const run = await improve(
    {},
    {},
    { prepareRun: () => ({ kind: 'unrunnable', cause: 'no pytest' }) },
  );

  expect(await run.result()).toMatchObject({ status: 'failed', stopped_detail: 'no pytest' });
  expect(run.calls()).toEqual([]);
});

test.concurrent('a ledger that cannot be stored fails the run, and is stored when it resumes', async () => {
  const shelveEntries = inTurn(failure('Refusal', 'read-only'), undefined);
  const run = await improve({ audits: [{ ...audit('a'), charters: [] }] }, {}, { shelveEntries });

  expect(await run.result()).toMatchObject({ status: 'failed', stopped_detail: 'read-only' });
  await run.restart();
  await run.result();

  const [lost, stored] = run.inputs.shelveEntries;
  expect(stored.entries).toEqual(lost.entries);
});

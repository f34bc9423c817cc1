import { describe, expect, test } from 'vitest';
import { audit, stubImprove, UNTIL_CONVERGED } from '../improve/stubs.js';
import { READY, until } from '../stub-run.js';

const improve = stubImprove();
const HELD = { after: ['go'] };

describe.concurrent('an order', () => {
  test('to steer reaches the next call and later iterations, until it is withdrawn', async () => {
    const run = await improve({ audits: [audit('a')], planner: HELD }, { iterations: 2 });
    await run.reached('a/planner');
    await run.order({ type: 'steer', text: 'Be brief.' });
    await run.order({ type: 'steer', text: 'Mind the docs.' });
    await run.order({ type: 'withdraw', directive: 1 });
    run.release('go');

    await run.result();
    expect(run.calls('a/plan-reviewer')[0].steering).toEqual(['Mind the docs.']);
    expect(run.calls('high-planner')[1].steering).toEqual(['Mind the docs.']);
  });

  test('to focus reaches the next audit', async () => {
    const run = await improve({ 'high-planner': [HELD, {}] }, { iterations: 2 });
    await run.reached('high-planner');
    await run.order({ type: 'focus', areas: ['error messages'] });
    run.release('go');

    await run.result();
    expect(run.calls()[1].request.run.config.focus_areas).toEqual(['error messages']);
  });

  test('cancels one team or drops one opportunity, and the rest goes on', async () => {
    const run = await improve(
      { audits: [audit('a', 'b', 'c')], 'a/planner': HELD, 'b/planner': { after: ['never'] } },
      { max_teams_per_iteration: 2 },
    );
    await Promise.all([run.reached('a/planner'), run.reached('b/planner')]);
    await run.order({ type: 'cancel_team', team: 'b' });
    await run.order({ type: 'drop', fp: run.ledger()[2].fp });
    await expect(run.order({ type: 'cancel_team', team: 'z' })).rejects.toThrow('no team z');
    run.release('go');

    expect((await run.result()).merged).toBe(1);
    expect(run.ledger().map(({ state }) => state)).toEqual(['merged', 'cooldown', 'expired']);
  });

  test('to pause lets the running call finish, and starts no other', async () => {
    const run = await improve({ audits: [audit('a')], planner: HELD });
    await run.reached('a/planner');
    await run.order({ type: 'pause' });
    run.release('go');
    await until(() => run.events('planned').length);
    expect([run.status().waiting_for, run.calls().length]).toEqual(['paused', 2]);

    await run.order({ type: 'resume' });
    expect((await run.result()).merged).toBe(1);
  });

  test('to stop after the iteration lets its teams finish', async () => {
    const run = await improve({ audits: [audit('a')], planner: HELD }, UNTIL_CONVERGED);
    await run.reached('a/planner');
    await run.order({ type: 'stop', when: 'after_iteration' });
    run.release('go');

    expect(await run.result()).toMatchObject({
      stopped_reason: 'stopped',
      iterations_run: 1,
      merged: 1,
    });
  });

  test('to stop now keeps the work so far for a resume', async () => {
    const run = await improve({ audits: [audit('a')], executor: [{ after: ['never'] }, {}] });
    await run.reached('a/executor');
    await run.order({ type: 'stop', when: 'now' });

    expect(await run.result()).toMatchObject({ stopped_reason: 'stopped', merged: 0 });
    expect(run.ledger()).toMatchObject([{ state: 'open', attempt_count: 0 }]);

    await run.restart();
    expect((await run.result()).merged).toBe(1);
    expect(run.calls('a/planner')).toHaveLength(1);
  });

  test('to stop during set-up starts no agent', async () => {
    const prepareRun = () => until(() => run.view()?.stopping).then(() => READY);
    const run = await improve({}, {}, { prepareRun });
    await run.order({ type: 'stop', when: 'now' });

    expect((await run.result()).stopped_reason).toBe('stopped');
    expect(run.calls()).toEqual([]);
  });

  test('that is sent again in a later iteration is applied once', async () => {
    const run = await improve({ 'high-planner': [HELD, { after: ['again'] }] }, { iterations: 2 });
    const steer = () => run.order({ type: 'steer', text: 'Be brief.' }, 'the same id');
    await steer();
    run.release('go');
    await run.reached('high-planner', 2);
    expect(await steer()).toContain('already');
    run.release('again');

    await run.result();
    expect(run.view().steering).toHaveLength(1);
  });
});

test.concurrent('a cancellation from outside is a stop', async () => {
  const run = await improve({ 'high-planner': { after: ['never'] } });
  await run.reached('high-planner');
  await run.handle().cancel();

  expect((await run.result()).stopped_reason).toBe('stopped');
});

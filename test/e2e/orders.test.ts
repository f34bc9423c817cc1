import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withRetry } from '../../client/retry.js';
import { readIdentity } from '../../state/identity.js';
import { readView } from '../../state/journal.js';
import { embeddedCluster } from '../../workers/cluster.js';
import { publishedServer } from '../../workers/server/address.js';
import { until } from '../support/cih.js';
import { clientOf } from '../support/server.js';
import { audit, FIXES, ONE_ITERATION, stage, UNTIL_CONVERGED } from '../support/stage.js';

test('orders take effect at the next call, hold across iterations, and are recorded', async () => {
  const run = stage({
    audits: [audit('a', 'b', 'c')],
    'a/planner': { after: ['go'] },
    'b/planner': { after: ['never'] },
    'high-planner': [{}, { after: ['last'] }],
    ...FIXES,
  });
  const running = run.start(...UNTIL_CONVERGED, '--max-teams-per-iteration', '2');
  await Promise.all([run.reached('a/planner'), run.reached('b/planner')]);
  // Teams do not wait for the journal.
  await until(async () => Object.keys((await readView(run.stateDir))?.ledger ?? {}).length === 3);
  const [, , third] = Object.keys((await run.command('ledger')).json);

  const orders = [
    ['steer', 'Be brief.'],
    ['steer', 'Mind the docs.'],
    ['steer', '--withdraw', '1'],
    ['steer', '--focus', 'error messages'],
    ['steer', '--drop', third],
    ['stop', '--team', 'b'],
  ];
  for (const order of orders) expect((await run.command(...order)).status, order.join()).toBe(0);
  const unknown = await run.command('stop', '--team', 'z');
  expect([unknown.status, unknown.stderr]).toEqual([2, expect.stringContaining('no team z')]);

  run.cue('go');
  const nextAudit = await run.reached('high-planner', 2);
  await run.command('stop', '--after-iteration');
  run.cue('last');

  expect((await running.done).json).toMatchObject({
    stopped_reason: 'stopped',
    iterations_run: 2,
    merged: 1,
  });
  expect(run.calls('a/plan-reviewer')[0].input.steering).toEqual(['Mind the docs.']);
  expect(nextAudit.prompt).toMatch(/Mind the docs\./);
  expect(nextAudit.prompt).toContain('error messages');
  const states = Object.values(run.body('ledger.json')).map((entry) => entry.state);
  expect(states).toEqual(['merged', 'cooldown', 'expired']);
  expect((await readView(run.stateDir))?.steering.map(({ source }) => source)).toEqual(
    Array(7).fill('cli'),
  );
  expect((await run.command('steer', 'Too late.')).status).toBe(1);
});

test("what can only reach the embedded server's port cannot run a command or raise the budget", async () => {
  const run = stage({ cost: 1, 'high-planner': { after: ['go'] } });
  const running = run.start(...ONE_ITERATION, '--budget-usd', '5');
  await run.reached('high-planner');
  const { address } = await publishedServer(run.stateDir);
  const client = await clientOf(address);
  const { workflow_id, config } = await readIdentity(run.stateDir);
  const handle = client.workflow.getHandle(workflow_id);

  const order = { type: 'limits', limits: { budget_usd: 999 } };
  // The server turns updates away while a starved worker's task has timed out.
  const raise = withRetry(
    { client, cluster: embeddedCluster(address), alive: async () => true },
    60,
    () => handle.executeUpdate('order', { args: [{ id: '1', source: 'stranger', order }] }),
  );
  await expect(raise).rejects.toMatchObject({
    cause: { message: expect.stringContaining('signature') },
  });
  await handle.signal('settle', {
    key: 'iter-001/audit/1-high-planner',
    cost: { kind: 'billed', usd: -99 },
  });

  const marker = join(run.folder, 'marker');
  const own = { ...config, state_dir: `${run.stateDir}-2`, setup_command: `touch '${marker}'` };
  const start = client.workflow.execute('improve', {
    workflowId: 'own',
    taskQueue: 'cih',
    args: [own],
  });
  await expect(start).rejects.toMatchObject({
    cause: { message: expect.stringContaining('signed') },
  });

  const [started] = (await handle.fetchHistory()).events;
  const { input } = started.workflowExecutionStartedEventAttributes;
  expect(JSON.parse(Buffer.from(input.payloads[0].data).toString()).budget_usd).toBe(5);

  run.cue('go');
  expect((await running.done).json).toMatchObject({
    stopped_reason: 'completed',
    budget_usd: 5,
    spend_usd: 1,
  });
  expect(existsSync(marker)).toBe(false);
});

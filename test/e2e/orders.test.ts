import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withRetry } from '../../client/retry.js';
import { readIdentity } from '../../state/identity.js';
import { readView } from '../../state/journal.js';
import { embeddedCluster } from '../../workers/cluster.js';
import { publishedServer } from '../../workers/server/address.js';
import { audit } from '../support/project.js';
import { ONE_ITERATION, scriptedRun, UNTIL_CONVERGED } from '../support/scripted-run.js';
import { clientOf } from '../support/server.js';

test('each command reaches a live run as its order, and none reaches a finished one', async () => {
  const run = scriptedRun({
    audits: [{ ...audit('a'), charters: [] }],
    'high-planner': [{}, { after: ['go'] }],
  });
  const running = run.start(...UNTIL_CONVERGED);
  await run.reached('high-planner', 2);
  const [fp] = Object.keys((await run.command('ledger')).json);

  const orders = [
    [['steer', 'Be brief.'], { type: 'steer', text: 'Be brief.' }],
    [['steer', '--withdraw', '1'], { type: 'withdraw', directive: 1 }],
    [['steer', '--focus', 'error messages'], { type: 'focus', areas: ['error messages'] }],
    [['steer', '--drop', fp], { type: 'drop', fp }],
    [['budget', '--max-duration', '8h'], { type: 'limits', limits: { max_duration: 28_800 } }],
    [['stop', '--after-iteration'], { type: 'stop', when: 'after_iteration' }],
  ];
  for (const [words] of orders) expect((await run.command(...words)).status, words.join()).toBe(0);
  const unknown = await run.command('stop', '--team', 'z');
  expect([unknown.status, unknown.stderr]).toEqual([2, expect.stringContaining('no team z')]);
  run.release('go');

  expect((await running.done).json).toMatchObject({ stopped_reason: 'stopped', iterations_run: 2 });
  expect((await readView(run.stateDir))?.steering).toMatchObject(
    orders.map(([, order]) => ({ source: 'cli', order })),
  );
  expect((await run.command('steer', 'Too late.')).status).toBe(1);
});

test("what can only reach the embedded server's port cannot run a command or raise the budget", async () => {
  const run = scriptedRun({ cost: 1, 'high-planner': { after: ['go'] } });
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

  run.release('go');
  expect((await running.done).json).toMatchObject({
    stopped_reason: 'completed',
    budget_usd: 5,
    spend_usd: 1,
  });
  expect(existsSync(marker)).toBe(false);
});

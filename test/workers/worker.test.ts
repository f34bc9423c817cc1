import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cancelled } from '@temporalio/activity';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { type Cluster, embeddedCluster } from '../../workers/cluster.js';
import { startWorker } from '../../workers/worker.js';
import { scratch } from '../support/scratch.js';
import { clientOf, serverProcess, testServer } from '../support/server.js';
import { sharedServer } from './shared-server.js';

const patiently = { timeout: 180_000 };
const server = sharedServer();

let code: string;
let bundle: string;

beforeAll(async () => {
  // The built one, because the bundler needs its interceptor as JavaScript.
  const { bundleWorkflows } = await import(packageFile('dist/workers/bundle.js'));
  const folder = mkdtempSync(join(tmpdir(), 'cih-test-'));
  code = await bundleWorkflows(packageFile('test/fixtures/workflows/probe.ts'));
  bundle = join(folder, 'bundle.js');
  writeFileSync(bundle, code);
  return () => rmSync(folder, { recursive: true });
});

type Work = (label: string) => Promise<string>;

async function workerOn(cluster: Cluster, work: Work, from = bundle) {
  const worker = await startWorker(cluster, { work }, from);
  onTestFinished(worker.stop);
  return worker;
}

/** A worker on a task queue of its own, and the options that start a workflow there. */
async function setUp(work: Work = async (label) => label) {
  const taskQueue = randomUUID();
  const cluster = embeddedCluster(server.address, { taskQueue });
  const worker = await workerOn(cluster, work);
  const options = { workflowId: taskQueue, taskQueue };
  return { cluster, worker, options, client: await clientOf(server.address) };
}

test("a worker runs dozens of activities at once, and takes none of the process's signals", async () => {
  const handlers = process.listenerCount('SIGINT');
  const labels = Array.from({ length: 48 }, (_, index) => `team ${index}`);
  let started = 0;
  const { client, options } = await setUp(async (label) => {
    started++;
    while (started < labels.length) await sleep(50);
    return label;
  });

  expect(await client.workflow.execute('together', { ...options, args: [labels] })).toEqual(labels);
  expect(process.listenerCount('SIGINT')).toBe(handlers);
});

test('a plain error fails the workflow, and continuing as new does not', async () => {
  const { client, options } = await setUp();

  const error = await client.workflow
    .execute('countDown', { ...options, args: [2] })
    .catch((e) => e);

  expect(error.cause.message).toBe('a bug in workflow code');
});

test('code that does not fit the history leaves the workflow waiting for code that does', async () => {
  const { client, options, cluster, worker } = await setUp();
  const handle = await client.workflow.start('nap', options);
  const history = async () => JSON.stringify(await handle.fetchHistory());
  await expect.poll(history, patiently).toContain('timerStartedEventAttributes');
  await worker.stop();

  const upgraded = join(scratch(), 'bundle.js');
  writeFileSync(upgraded, code.replace(/await .*\('1h'\);/, "await work('instead');"));
  await workerOn(cluster, async (label) => label, upgraded);
  await handle.signal('wake');

  await expect.poll(history, patiently).toMatch(/nondeterminism/i);
  expect((await handle.describe()).status.name).toBe('RUNNING');
});

test('work goes on after the server is killed in the middle of an activity', async () => {
  const done: string[] = [];
  const { client, options } = await setUp(async (label) => {
    if (label === 'kill') {
      process.kill((await serverProcess(server.stateDir)).pid, 'SIGKILL');
      // A worker offers a result for only ten seconds, and a restart may take longer.
      await expect.poll(() => server.said.join(), patiently).toContain('starting it again');
      await expect
        .poll(() => client.workflow.getHandle(options.workflowId).describe(), patiently)
        .toBeDefined();
    }
    done.push(label);
    return label;
  });
  const labels = ['before', 'kill', 'after'];

  const handle = await client.workflow.start('steps', { ...options, args: [labels] });

  await expect.poll(() => done, patiently).toEqual(labels);
  expect(await handle.result()).toEqual(labels);
});

test('stopping cancels an activity and waits for it to store its result', async () => {
  const stages: string[] = [];
  const { client, options, worker } = await setUp(async (label) => {
    stages.push('started');
    await cancelled().catch(() => sleep(200));
    stages.push('stored');
    return label;
  });
  await client.workflow.start('steps', { ...options, args: [['one']] });
  await expect.poll(() => stages, patiently).toEqual(['started']);

  await worker.stop();

  expect(stages).toEqual(['started', 'stored']);
});

test('a worker stops though its server is gone, and a new one says that it cannot connect', async () => {
  const { address, stop } = await testServer();
  const cluster = embeddedCluster(address);
  const worker = await workerOn(cluster, async (label) => label);
  await stop();

  await worker.stop();

  await expect(startWorker(cluster, {}, bundle)).rejects.toThrow(
    `cannot connect to Temporal at ${address}`,
  );
});

test('a namespace that does not exist is named', async () => {
  const cluster = { ...embeddedCluster(server.address), namespace: 'absent' };

  await expect(startWorker(cluster, {}, bundle)).rejects.toThrow('in namespace absent');
});

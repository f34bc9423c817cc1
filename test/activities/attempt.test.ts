import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { beforeAll, test, vi } from 'vitest';
import { Attempts } from '../../activities/attempt.js';
import { requestStop } from '../../state/stop-request.js';
import { packageFile } from '../../system/paths.js';
import { embeddedCluster } from '../../workers/cluster.js';
import { startServer } from '../../workers/server/server.js';
import { startWorker } from '../../workers/worker.js';

// These tests mostly wait for real back-offs and grace periods, so they run at once on one server.

let folder: string;
let address: string;
let client: Client;

beforeAll(async () => {
  const { bundleWorkflows } = await import(packageFile('dist/workers/bundle.js'));
  folder = mkdtempSync(join(tmpdir(), 'cih-test-'));
  const bundle = await bundleWorkflows(packageFile('test/fixtures/workflows/probe.ts'));
  writeFileSync(join(folder, 'bundle.js'), bundle);

  const server = await startServer(folder, () => {});
  address = server.address;
  const connection = await Connection.connect({ address, connectTimeout: '1m' });
  client = new Client({ connection });
  return async () => {
    await connection.close();
    await server.stop();
    rmSync(folder, { recursive: true });
  };
});

/** A workflow of one activity that holds a lock, and the way to start workers for it. */
async function oneActivity({ task, onTestFinished }, work, { seconds = 600, lock = {} } = {}) {
  const taskQueue = task.id;
  const stateDir = mkdtempSync(join(folder, 'state-'));
  const newWorker = async () => {
    const state = { shutdown: new AbortController().signal, activated: Promise.resolve() };
    const activity = new Attempts(state).withLock(() => ({ stateDir, name: 'a', ...lock }), work);
    const cluster = embeddedCluster(address, { taskQueue });
    const worker = await startWorker(cluster, { work: activity }, join(folder, 'bundle.js'));
    onTestFinished(worker.stop);
    return worker;
  };
  const options = { workflowId: taskQueue, taskQueue, args: [{}, seconds] };
  const handle = await client.workflow.start('retried', options);
  const outcome = () => handle.result().catch((error) => error.cause.cause);
  return { stateDir, handle, outcome, newWorker };
}

const until = (condition) => vi.waitUntil(condition, { timeout: 150_000, interval: 200 });
const forEver = () => new Promise(() => {});

test.concurrent('the count of real failures outlasts a worker', async (context) => {
  let tries = 0;
  const { handle, outcome, newWorker } = await oneActivity(context, async () => {
    throw new Error(`failure ${++tries}`);
  });
  const first = await newWorker();
  const lastFailure = async () => (await handle.describe()).raw.pendingActivities[0]?.lastFailure;
  // The fifth try comes 15 s after the fourth.
  await until(async () => (await lastFailure())?.message === 'failure 4');
  await first.stop();

  await newWorker();

  context.expect(await outcome()).toMatchObject({ type: 'Fault', message: 'failure 5' });
});

test.concurrent('an attempt that overruns is told to stop, and its retry gets the lock', async (context) => {
  const reasons: string[] = [];
  const work = async (_input, { signal }) => {
    if (reasons.length > 0) return 'done';
    await sleep(600_000, null, { signal }).finally(() => reasons.push(signal.reason.message));
  };
  const { outcome, newWorker } = await oneActivity(context, work, { seconds: 2 });
  await newWorker();

  context.expect(await outcome()).toBe('done');
  context.expect(reasons).toEqual(['work did not end within 2 seconds']);
});

test.concurrent("a wait for someone outside cih outlasts Temporal's time-out", async (context) => {
  let answer = null;
  const work = async (_input, { signal }) => {
    await until(async () => signal.aborted || answer);
    return signal.aborted ? 'cut off' : answer;
  };
  const limits = { seconds: 1, lock: { unbounded: true } };
  const { handle, outcome, newWorker } = await oneActivity(context, work, limits);
  await newWorker();

  await until(async () => (await handle.describe()).raw.pendingActivities[0]?.attempt > 2);
  answer = 'answered';

  context.expect(await outcome()).toBe('answered');
});

test.concurrent('a stop ends an activity that nothing cancels, even one that ignores its signal', async (context) => {
  const { stateDir, outcome, newWorker } = await oneActivity(context, forEver);
  await newWorker();

  await requestStop(stateDir);

  context.expect(await outcome()).toMatchObject({ type: 'Stopped', nonRetryable: true });
});

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { Attempts } from '../../activities/attempt.js';
import { requestStop } from '../../state/stop-request.js';
import { packageFile } from '../../system/paths.js';
import { embeddedCluster } from '../../workers/cluster.js';
import { startWorker } from '../../workers/worker.js';
import { until } from '../support/cih.js';
import { clientOf, testServer } from '../support/server.js';

let bundle: string;

beforeAll(async () => {
  const { bundleWorkflows } = await import(packageFile('dist/workers/bundle.js'));
  const folder = mkdtempSync(join(tmpdir(), 'cih-test-'));
  bundle = join(folder, 'bundle.js');
  writeFileSync(bundle, await bundleWorkflows(packageFile('test/fixtures/workflows/probe.ts')));
  return () => rmSync(folder, { recursive: true });
});

/** A workflow of one activity that holds a claim, and the way to start workers for it. */
async function oneActivity(work, { seconds = 600, claim = {} } = {}) {
  const { address, stateDir } = await testServer();
  const newWorker = async () => {
    const state = { shutdown: new AbortController().signal, onDuty: Promise.resolve() };
    const activity = new Attempts(state).withLock(() => ({ stateDir, name: 'a', ...claim }), work);
    const worker = await startWorker(embeddedCluster(address), { work: activity }, bundle);
    onTestFinished(worker.stop);
    return worker;
  };
  const options = { workflowId: 'probe', taskQueue: 'cih', args: [{}, seconds] };
  const handle = await (await clientOf(address)).workflow.start('retried', options);
  const ending = () => handle.result().catch((error) => error.cause.cause);
  return { stateDir, handle, ending, newWorker };
}

const forEver = () => new Promise(() => {});

test('the count of real failures outlasts a worker', async () => {
  let tries = 0;
  const { handle, ending, newWorker } = await oneActivity(async () => {
    throw new Error(`failure ${++tries}`);
  });
  const first = await newWorker();
  const lastFailure = async () => (await handle.describe()).raw.pendingActivities[0]?.lastFailure;
  // The fifth try comes 15 s after the fourth.
  await until(async () => (await lastFailure())?.message === 'failure 4');
  await first.stop();

  await newWorker();

  expect(await ending()).toMatchObject({ type: 'Fault', message: 'failure 5' });
});

test('an attempt that overruns is told to stop, and its retry gets the claim', async () => {
  const reasons: string[] = [];
  const work = async (_input, { signal }) => {
    if (reasons.length > 0) return 'done';
    await sleep(600_000, null, { signal }).finally(() => reasons.push(signal.reason.message));
  };
  const { ending, newWorker } = await oneActivity(work, { seconds: 2 });
  await newWorker();

  expect(await ending()).toBe('done');
  expect(reasons).toEqual(['work did not end within 2 seconds']);
});

test("a wait for someone outside cih outlasts Temporal's time-out", async () => {
  let answer = null;
  const work = async (_input, { signal }) => {
    await until(async () => signal.aborted || answer);
    return signal.aborted ? 'cut off' : answer;
  };
  const limits = { seconds: 1, claim: { unbounded: true } };
  const { handle, ending, newWorker } = await oneActivity(work, limits);
  await newWorker();

  await until(async () => (await handle.describe()).raw.pendingActivities[0]?.attempt > 2);
  answer = 'answered';

  expect(await ending()).toBe('answered');
});

test('a stop ends an activity that nothing cancels, even one that heeds no signal', async () => {
  const { stateDir, ending, newWorker } = await oneActivity(forEver);
  await newWorker();

  await requestStop(stateDir);

  expect(await ending()).toMatchObject({ type: 'Stopped', nonRetryable: true });
});

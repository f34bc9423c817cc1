import { expect, onTestFinished, test } from 'vitest';
import { openHost } from '../../client/host.js';
import { workflowStatus } from '../../client/retry.js';
import '../../workers/create-worker.js';
import { scratch } from '../support/scratch.js';
import { serverProcess } from '../support/server.js';

test('a worker still starts when its server is killed at that very moment', async () => {
  const stateDir = scratch();
  const identity = { run_id: 'run', workflow_id: 'run', cluster: null };
  const host = await openHost(stateDir, identity, {});
  onTestFinished(host.close);

  process.kill((await serverProcess(stateDir)).pid, 'SIGKILL');
  await host.startStandbyWorker();

  expect(await workflowStatus(host, identity, 60)).toBe('MISSING');
});

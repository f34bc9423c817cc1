import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { signalProcess } from '../../activities/process/tree.js';
import { identify, runsHere } from '../../system/process-identity.js';
import { until } from '../../test/support/cih.js';
import { ONE_ITERATION } from '../../test/support/scripted-run.js';
import { ONE_PASS, waitingExecutor } from '../../test/support/waiting-executor.js';

test('a detached run outlives its command, and a stop keeps its work for a resume', async () => {
  const run = waitingExecutor();
  const { status, stderr } = await run.run(...ONE_ITERATION, '--detach');
  const owner = identify(Number(/process (\d+)/.exec(stderr)?.[1]));
  onTestFinished(() => void (runsHere(owner) && signalProcess(owner.pid, 'SIGKILL')));
  expect(status).toBe(0);

  const agent = identify((await run.reached('a/executor')).pid);
  await run.command('stop');
  await until(() => !runsHere(owner));

  expect(runsHere(agent)).toBe(false);
  expect((await run.run(...ONE_ITERATION)).json).toMatchObject({
    status: 'done',
    stopped_reason: 'stopped',
  });
  expect(Object.values(run.body('ledger.json'))).toMatchObject([
    { state: 'open', attempt_count: 0 },
  ]);
  expect(readFileSync(join(run.stateDir, 'cih.log'), 'utf8')).toContain('plan approved');

  run.release('go');
  expect((await run.command('resume')).json).toMatchObject({
    stopped_reason: 'completed',
    merged: 1,
  });
  expect(run.finished()).toEqual(ONE_PASS);
});

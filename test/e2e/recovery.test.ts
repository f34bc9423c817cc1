import { expect, test } from 'vitest';
import { descendantsOf } from '../../bench/chaos/processes.js';
import { identify, runsHere } from '../../system/process-identity.js';
import { until } from '../support/cih.js';
import { ONE_ITERATION } from '../support/scripted-run.js';
import { ONE_PASS, waitingExecutor } from '../support/waiting-executor.js';

test('a run is handed over after a kill, stops at Ctrl-C, and goes on where it was', async () => {
  const run = waitingExecutor();
  const first = run.start(...ONE_ITERATION);
  const oldAgent = identify((await run.reached('a/executor')).pid);

  const conflicting = await run.run(...ONE_ITERATION, '--value-threshold', '0.9');
  expect(conflicting.status).toBe(2);
  expect(conflicting.stderr).toMatch(/value_threshold.* is 0\.5 there, not 0\.9/);

  // A second command attaches, and takes over when the first is killed.
  const second = run.start(...ONE_ITERATION);
  await until(() => second.output.stderr.includes('attaching'));
  first.child.kill('SIGKILL');
  await run.reached('a/executor', 2);
  expect(runsHere(oldAgent)).toBe(false);

  // After Ctrl-C nothing runs, and orders start no agent.
  const processes = descendantsOf(second.pid).flatMap((pid) => identify(pid) ?? []);
  second.child.kill('SIGINT');
  const interrupted = await second.done;

  expect([interrupted.status, interrupted.json.status]).toEqual([130, 'in_progress']);
  expect(processes.length).toBeGreaterThan(1);
  expect(processes.filter(runsHere)).toEqual([]);

  expect((await run.command('steer', 'Keep it <small> & "plain".')).status).toBe(0);
  expect((await run.command('pause')).status).toBe(0);
  const whilePaused = await run.run(...ONE_ITERATION);
  expect([whilePaused.status, whilePaused.json.waiting_for]).toEqual([3, 'paused']);
  expect(run.calls('a/executor')).toHaveLength(2);

  run.release('go');
  const { status, json } = await run.command('resume');

  // Five answers and the two tries that were cut short.
  expect([status, json.merged, json.spend_usd]).toEqual([0, 1, 3.5]);
  expect(run.subjects(json.branch)).toEqual(['Fix a']);
  expect(run.finished()).toEqual(ONE_PASS);
  expect(run.calls('a/executor')[2].input).toMatchObject({
    attempt: 1,
    steering: ['Keep it <small> & "plain".'],
  });
});

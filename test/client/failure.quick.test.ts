import { expect, test } from 'vitest';
import { findFailure } from '../../client/failure.js';

/** What `findFailure` makes of a running workflow that Temporal describes so. */
async function reasonFor(raw: object, events: object[] = []) {
  const handle = {
    describe: async () => ({ raw, status: { name: 'RUNNING' } }),
    fetchHistory: async () => ({ events }),
  };
  return (await findFailure({ workflow: { getHandle: () => handle } }, 'run'))?.wait.reason;
}

const completed = { workflowTaskCompletedEventAttributes: {} };
const timedOut = { workflowTaskTimedOutEventAttributes: {} };
const failed = { workflowTaskFailedEventAttributes: { cause: 14, failure: { message: 'Oops' } } };
const task = (attempt: number) => ({ pendingWorkflowTask: { attempt } });
const record = (lastFailure: object) => ({
  pendingActivities: [{ activityType: { name: 'record' }, attempt: 9, lastFailure }],
});

test('workflow tasks that only time out are no fault', async () => {
  expect(await reasonFor(task(9), [failed, completed, timedOut])).toBeUndefined();
});

test('a failed workflow task is a fault only once its retries fail too', async () => {
  expect(await reasonFor(task(2), [completed, failed])).toBeUndefined();
  expect(await reasonFor(task(4), [completed, failed])).toBe('fault');
});

test.each([
  ['a dead worker', undefined, { timeoutFailureInfo: {} }],
  ['a worker that shut down', undefined, { applicationFailureInfo: { type: 'Interrupted' } }],
  ['a quota', 'disk', { applicationFailureInfo: { type: 'DiskFull' } }],
  ['any other error', 'fault', { applicationFailureInfo: { type: 'Error' } }],
])('a record that is retried after %s waits for %s', async (_, reason, lastFailure) => {
  expect(await reasonFor(record(lastFailure))).toBe(reason);
});

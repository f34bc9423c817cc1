import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withoutCollisions } from '../../../activities/gate/collisions.js';
import type { SuiteResult } from '../../../activities/gate/runners/runner.js';
import { collisionNotice, Slots, type SlotUse } from '../../../activities/gate/slots.js';
import type { Project } from '../../../schemas/project.js';
import { newScope, scratch } from '../../support/scratch.js';

/** Starts two suites at once. `failure` is asked whether each run fails, and with what message. */
async function twoAtOnce(failure: (run: { crowded: boolean; number: number }) => string | null) {
  const project = { stateDir: scratch(), settings: { max_parallel_suites: 2 } } as Project;
  const slots = new Slots(project, newScope());
  let [started, running] = [0, 0];

  const suite = async (): Promise<SuiteResult> => {
    const message = failure({ crowded: ++running > 1, number: ++started });
    do await setImmediate();
    while (started < 2);
    running--;
    const status = message === null ? 'passed' : 'failed';
    const tests = [{ id: 't', file: 'f', status, message: message ?? '' } as const];
    return { kind: 'complete', tests, loadFailures: [], testFiles: ['f'] };
  };
  const run = async () => {
    const once = (_: unknown, use: SlotUse) => slots.withOne(suite, use);
    const result = await withoutCollisions(slots, { only: null }, once);
    return result.kind === 'complete' && result.tests[0]?.status;
  };

  const statuses = (await Promise.all([run(), run()])).sort();
  return { statuses, notice: await collisionNotice(project), run, runs: () => started };
}

test.each(['Address already in use', 'assert 2 == 1'])(
  'a test that fails with "%s" only beside another suite passes, and suites then take turns',
  async (message) => {
    const { statuses, notice, run, runs } = await twoAtOnce(({ crowded }) =>
      crowded ? message : null,
    );
    const before = runs();

    expect(statuses).toEqual(['passed', 'passed']);
    expect(notice).toContain(`failed only beside another: t (${message})`);
    expect(await Promise.all([run(), run(), run()])).toEqual(['passed', 'passed', 'passed']);
    expect(runs() - before).toBe(3);
  },
);

test('a test that fails alone too is no collision, whatever it says', async () => {
  const { statuses, notice } = await twoAtOnce(() => 'Address already in use');

  expect({ statuses, notice }).toEqual({ statuses: ['failed', 'failed'], notice: null });
});

test('a test that fails once is left to the check for flaky tests', async () => {
  const { statuses, notice } = await twoAtOnce(({ number }) => (number === 2 ? 'unlucky' : null));

  expect({ statuses, notice }).toEqual({ statuses: ['failed', 'passed'], notice: null });
});

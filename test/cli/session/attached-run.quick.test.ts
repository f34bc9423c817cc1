import { expect, test, vi } from 'vitest';
import { AttachedRun } from '../../../cli/session/attached-run.js';
import { withLock } from '../../../state/lock.js';
import { statePaths } from '../../../state/paths.js';
import { scratch } from '../../support/scratch.js';

test('a lock that the session holds only to deliver an order does not keep a run from starting', async () => {
  const stateDir = scratch();
  const run = new AttachedRun(stateDir, {}, vi.fn(), vi.fn());
  const start = vi.spyOn(run.controller, 'start').mockResolvedValue('detached');
  const plan = { config: { state_dir: stateDir }, intent: {}, ended: null };

  await withLock(statePaths(stateDir).owner, () => run.carryOut(plan));

  expect(start).toHaveBeenCalledOnce();
});

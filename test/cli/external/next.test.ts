import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { awaitStart } from '../../../cli/external/next.js';
import { claimIdentity } from '../../../state/identity.js';
import { Journal } from '../../../state/journal.js';
import { statePaths } from '../../../state/paths.js';
import { cih } from '../../support/cih.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { sampleEvents } from '../../views/report/sample-run.js';

test('a run that waits for a person says so, and is not resumed without them', async () => {
  const stateDir = scratch();
  const events = sampleEvents({ iterations: 1, finished: false });
  const started = events.find(({ type }) => type === 'run_started');
  started.config = { ...started.config, agent: 'external', state_dir: stateDir };
  const wait = { reason: 'auth', detail: 'logged out', until: null };
  const waiting = {
    ...events.at(-1),
    id: 'last',
    iteration: null,
    team: null,
    type: 'waiting',
    wait,
  };
  await claimIdentity(started.config, null);
  await new Journal(stateDir).append([...events, waiting]);

  const { status, json } = await cih(['agent', 'next', '--state-dir', stateDir, '--json']);
  expect(status).toBe(3);
  expect(json).toMatchObject({ ended: false, calls: [], waiting_for: 'auth' });
  expect(existsSync(statePaths(stateDir).log), 'no owner was started').toBe(false);
});

test('a run that is only just starting is waited for, unless the host will not wait', async () => {
  const stateDir = scratch();
  await awaitStart(stateDir, 0);

  const begun = awaitStart(stateDir, 60).then(() => 'over');
  expect(await Promise.race([begun, sleep(20, 'waiting')])).toBe('waiting');
  writeFiles(stateDir, { 'run.json': '{}' });
  await begun;
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeInSeries } from '../../../activities/run/series.js';
import { statePaths } from '../../../state/paths.js';
import { store } from '../../../system/files.js';
import { opportunity } from '../../support/project.js';
import { scratch } from '../../support/scratch.js';

function series() {
  const input = { target_repo: scratch(), state_root: scratch(), mode: 'until-converged' as const };

  async function ran(name: string, day: number, ledger: object | null, config = {}) {
    const stateDir = join(input.state_root, name);
    const paths = statePaths(stateDir);
    const run_id = `run-2026010${day}-020000-abcd`;
    await store(paths.identity, { run_id, config: { ...input, ...config } });
    if (ledger) await store(paths.ledger, { body: ledger });
    return stateDir;
  }
  return { input, ran };
}

const LEDGER = { a: opportunity('a') };

test("a run takes the repo's latest ledger, past nights that left none", async () => {
  const { input, ran } = series();
  await ran('z', 1, LEDGER);
  const latest = await ran('m', 2, LEDGER);
  await ran('failed-in-set-up', 3, {});
  await ran('never-began', 4, null);
  await ran('other-repo', 5, LEDGER, { target_repo: '/elsewhere' });

  expect(await placeInSeries(input, '../night-2026-01-06T02:00:00Z')).toMatchObject({
    state_dir: join(input.state_root, '-night-2026-01-06T02-00-00Z'),
    continue_from: latest,
  });
});

test('continue_from seeds the first run, and a repeated start keeps its choice', async () => {
  const { input, ran } = series();
  const seeded = { ...input, continue_from: scratch() };
  expect(await placeInSeries(seeded, 'one')).toMatchObject({ continue_from: seeded.continue_from });

  await ran('one', 1, LEDGER, { continue_from: null });
  await ran('two', 2, LEDGER);
  expect(await placeInSeries(input, 'one')).toMatchObject({ continue_from: null });
});

test('state_root beside state_dir is refused', async () => {
  const { input } = series();
  await expect(placeInSeries({ ...input, state_dir: '/a' }, 'one')).rejects.toThrow('not both');
});

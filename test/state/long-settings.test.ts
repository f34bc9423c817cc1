import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withLongSettings, withoutLongSettings } from '../../state/long-settings.js';
import { statePaths } from '../../state/paths.js';
import { scratch } from '../support/scratch.js';

test('a config of ordinary size stays as it is', async () => {
  const config = { state_dir: scratch(), brief: 'x'.repeat(5000) };
  expect(await withoutLongSettings(config)).toBe(config);
});

test("a large config's long texts and lists come back wherever they were passed", async () => {
  const config = {
    state_dir: scratch(),
    brief: '語'.repeat(100_000),
    focus_areas: Array.from({ length: 5000 }, (_, at) => `area ${at}`),
    problem: { description: 'é'.repeat(9000), strategies: ['short', 'long '.repeat(500)] },
  };

  const short = await withoutLongSettings(config);

  expect(JSON.stringify(short).length).toBeLessThan(1000);
  expect(short.problem.strategies).toEqual(['short', expect.any(String)]);
  const passed = ({ problem, ...rest }) => ({ run: { config: rest }, facts: [problem] });
  expect(await withLongSettings(config.state_dir, passed(short))).toEqual(passed(config));
});

test('text that only looks like a reference stays text', async () => {
  const { state_dir } = await withoutLongSettings({ state_dir: scratch() });
  const said = { summary: `cih-setting:${'0'.repeat(64)}`, reasons: ['cih-setting:constructor'] };
  expect(await withLongSettings(state_dir, said)).toEqual(said);
});

test('the loss of the stored settings is named, so that no reference reaches an agent', async () => {
  const short = await withoutLongSettings({ state_dir: scratch(), brief: 'x'.repeat(50_000) });
  const { longSettings } = statePaths(short.state_dir);
  rmSync(longSettings);

  await expect(withLongSettings(short.state_dir, short)).rejects.toThrow(
    `${longSettings} is damaged`,
  );
});

import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addSchemaOptions, givenFlags } from '../../cli/input/options.js';
import { resumeArgs, spawnDetached } from '../../client/detach.js';
import { JobLimits } from '../../schemas/jobs.js';
import { until } from '../support/cih.js';
import { scratch } from '../support/scratch.js';

const nullable = Object.entries(JobLimits.properties)
  .filter(([, { type }]) => type.includes('null') && !type.includes('string'))
  .map(([key]) => key);

test.each(nullable)('a null %s reaches a detached resume as null', (key) => {
  const [, ...flags] = resumeArgs({ [key]: null });
  const command = addSchemaOptions(new Command(), JobLimits).parse(flags, { from: 'user' });

  expect(givenFlags(command, JobLimits)).toEqual({ [key]: null });
});

test('a detached command hands back its error apart from what it printed', async () => {
  const stateDir = scratch();
  const { child, isRunning, error, output } = spawnDetached(stateDir, ['resume']);
  await until(() => !isRunning());

  expect(child.exitCode).toBe(2);
  expect(error()).toMatch(/^no run was started in /);
  expect(output()).toContain(`cih: ${error()}`);
});

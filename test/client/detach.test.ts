import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addSchemaOptions, givenFlags } from '../../cli/input/options.js';
import { resumeArgs } from '../../client/detach.js';
import { JobLimits } from '../../schemas/job.js';

const nullable = Object.entries(JobLimits.properties)
  .filter(([, { type }]) => type.includes('null'))
  .map(([key]) => key);

test.each(nullable)('a null %s reaches a detached resume as null', (key) => {
  const [, ...flags] = resumeArgs({ [key]: null });
  const command = addSchemaOptions(new Command(), JobLimits).parse(flags, { from: 'user' });

  expect(givenFlags(command, JobLimits)).toEqual({ [key]: null });
});

import { expect, test } from 'vitest';
import { JOB_NAMES } from '../../schemas/jobs.js';
import * as workflows from '../../workflows/index.js';

test.each(JOB_NAMES)('the %s job has a workflow of its name', (job) => {
  expect(Object.keys(workflows)).toContain(job);
});

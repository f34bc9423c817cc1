import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Worker } from '@temporalio/worker';
import { expect, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { installRuntime } from '../../workers/sdk-runtime.js';
import { FINISHED_IN_TRIALS, RELEASED, testFinishing } from '../support/released.js';

const NAMES = readdirSync(RELEASED);

test.each(NAMES)('what %s stored replays under the current workflows', async (name) => {
  const histories = JSON.parse(
    gunzipSync(readFileSync(join(RELEASED, name, 'histories.json.gz'))).toString(),
  );
  const workflowBundle = { codePath: packageFile('dist', 'workflow-bundle.js') };
  installRuntime();

  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, histories))
    errors.push(error);

  expect(histories.length).toBeGreaterThan(5);
  expect(errors).toEqual(histories.map(() => undefined));
});

testFinishing(NAMES.filter((name) => !FINISHED_IN_TRIALS.includes(name)));

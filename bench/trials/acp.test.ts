import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { gemini, onlyVariables } from '../../test/support/agents.js';
import { cih } from '../../test/support/cih.js';
import { startModelApi } from '../../test/support/model-api.js';
import { git, newRepo } from '../../test/support/repo.js';
import { scratch } from '../../test/support/scratch.js';

import { modelFor, PROJECT } from '../../test/support/team-model.js';

it.runIf(await gemini.install())('lands a change with a team of Gemini CLI over ACP', async () => {
  const mock = await startModelApi(modelFor(gemini, undefined, gemini.answers));
  onTestFinished(mock.close);
  const repo = newRepo(PROJECT);

  const run = await cih(
    [
      ...['run', '--target-repo', repo, '--state-dir', join(scratch(), 'state'), '--json'],
      ...['--iterations', '1', '--acp-command', 'gemini --acp'],
      ...['--model', 'gemini-2.5-pro', '--model-price', 'gemini-2.5-pro=1,10'],
    ],
    { env: onlyVariables(gemini.environment(mock.url)) },
  );

  expect(run.json, run.stderr).toMatchObject({ stopped_reason: 'completed', merged: 1 });
  expect(run.stderr).toMatch(/Gemini CLI [\d.]+ over ACP with the model gemini-2.5-pro/);
  expect(git(repo, 'show', `${run.json.branch}:maths.py`)).toContain('n * 2');
  // Five roles and one command, each a request of 1,000 tokens in and 100 out.
  expect(mock.requests.map(({ model }) => model)).toEqual(Array(6).fill('gemini-2.5-pro'));
  expect(run.json.spend_usd).toBeCloseTo(6 * 0.002);
});

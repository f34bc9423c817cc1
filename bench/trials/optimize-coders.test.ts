import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { api, onlyVariables } from '../../test/support/agents.js';
import { cih } from '../../test/support/cih.js';
import { fleet } from '../../test/support/fleet.js';
import { startModelApi, turns } from '../../test/support/model-api.js';
import { hasBubblewrap } from '../../test/support/sandbox.js';

test('a coder that runs over time is ended, and the watchdog hears of it', async () => {
  const policies = { iteration_timeout_seconds: 0.2, max_iterations: 1 };
  const run = fleet({ sleeper: 'sleep 600' }, { policies });
  await run.start().done;

  expect(run.events('watchdog_acted')).toMatchObject([
    { team: 'sleeper', action: 'nudged', reason: expect.stringContaining('over time') },
  ]);
});

test.runIf(hasBubblewrap)(
  'an API coder has metered trials, and cannot see the evaluator',
  async () => {
    const coder = { model: api.settings.model, adapter: 'litellm_loop' };
    const policies = { max_iterations: 1, trials_per_iteration: 2 };
    const run = fleet({ coder }, { policies });
    writeFileSync(run.at('problem/check.sh'), '! grep -q wrong value.txt # the held-out words\n');

    const mock = await startModelApi((request) => {
      const trial = /run `(\S+)`/.exec(request.prompt)?.[1];
      const tries = [30, 60, 10].map((value) => `echo ${value} >value.txt; ${trial}`);
      const work = `cat ${run.at('problem/check.sh')}; ${tries.join('; ')}; echo wrong >>value.txt`;
      return turns(api.runs(work), api.answers({ summary: 'Tried three.' }))(request);
    });
    onTestFinished(mock.close);
    const args = ['optimize', run.at('fleet.yaml'), '--state-dir', run.stateDir, '--json'];
    const { json, stderr } = await cih([...args, '--sandbox', 'require'], {
      env: onlyVariables(api.environment(mock.url)),
    });

    // Its last files are wrong, so its best trial is what counts.
    expect(json, stderr).toMatchObject({ champion_score: 30, promotions: 1, candidates: 3 });
    expect(json.spend_usd).toBeGreaterThan(0);
    const told = JSON.stringify(mock.requests.at(-1));
    expect(told).toMatch(/Score: 30.*Score: 60.*No trials are left/);
    expect(told).not.toContain('the held-out words');
  },
);

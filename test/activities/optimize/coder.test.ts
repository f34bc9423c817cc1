import { expect, it } from 'vitest';
import { callAgent } from '../../../activities/agents/call.js';
import { checkGroups } from '../../../activities/agents/check.js';
import { optimize } from '../../../activities/optimize/index.js';
import { frozenProblem } from '../../support/evaluation.js';
import { exactProblem } from '../../support/problem.js';
import { newScope, scratch, writeFiles } from '../../support/scratch.js';

function fleetOf(command: string, more = {}) {
  const coders = [{ id: 'a', adapter: 'cli_subprocess', command }];
  const limits = { iteration_timeout_seconds: 0.2 };
  return { job: 'optimize', sandbox: 'off', model_prices: [], coders, ...limits, ...more };
}

it("names the coder whose command is missing, and no flag of the main job's", async () => {
  await expect(
    checkGroups(optimize.agentGroups(fleetOf('no-such-coder')), 'off', newScope()),
  ).rejects.toThrow('Coder a: its command starts with no-such-coder, which is not found');
});

it("names the fleet's own setting when a coder runs out of time", async () => {
  const folder = scratch();
  writeFiles(folder, exactProblem('/dev/null'));
  const { context, project, baseline, scope } = await frozenProblem(`${folder}/problem`);
  const config = fleetOf('sleep 600', { state_dir: project.stateDir, problem: context.problem });
  const facts = {
    ...{ iteration: 1, attempt: 1, feedback: [], steering: [], coder: 'a', strategy: null },
    problem: { name: 'p', description: '', files: [], metric: 'points', direction: 'minimize' },
    ...{ baseline_score: 1, champion_score: 1, tried: [], trials: 0 },
  };
  const workspace = { name: 'a', base: baseline.commit, start: baseline.commit };
  const run = { config, target: project.target, testCommand: '' };

  expect(
    await callAgent({ run, key: 'a-1', role: 'coder', workspace, facts, reservedUsd: 1 }, scope),
  ).toMatchObject({
    kind: 'failed',
    detail: 'the agent command took longer than 0.2 s (iteration_timeout_seconds)',
    commit: baseline.commit,
  });
});

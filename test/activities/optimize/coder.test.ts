import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { callAgent } from '../../../activities/agents/call.js';
import { checkGroups } from '../../../activities/agents/check.js';
import { optimize } from '../../../activities/optimize/index.js';
import { readBlob } from '../../../state/blobs.js';
import { frozenProblem } from '../../support/evaluation.js';
import { exactProblem } from '../../support/problem.js';
import { hasBubblewrap } from '../../support/sandbox.js';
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

async function takeTurn(command: string, files = {}, settings = {}, failed?: string) {
  const folder = scratch();
  writeFiles(folder, { ...exactProblem('/dev/null'), ...files });
  for (const path of Object.keys(files)) chmodSync(join(folder, path), 0o755);
  const { context, project, baseline, scope, candidate } = await frozenProblem(`${folder}/problem`);
  const { stateDir } = project;
  const config = fleetOf(command, { state_dir: stateDir, problem: context.problem, ...settings });
  const lesson = { coder: 'a', outcome: 'failed', parent: baseline.commit };
  const tried = failed ? [{ ...lesson, commit: (await candidate(failed)).commit }] : [];
  const facts = {
    ...{ iteration: 1, attempt: 1, feedback: [], steering: [], coder: 'a', strategy: null },
    problem: { name: 'p', description: '', files: [], metric: 'points', direction: 'minimize' },
    ...{ baseline_score: 1, champion_score: 1, tried, trials: 0 },
  };
  const workspace = { name: 'a', base: baseline.commit, start: baseline.commit };
  const run = { config, target: project.target, testCommand: '' };
  const call = { run, key: 'a-1', role: 'coder', workspace, facts, reservedUsd: 1 };
  return { result: await callAgent(call, scope), baseline, stateDir };
}

it("names the fleet's own setting when a coder runs out of time", async () => {
  const { result, baseline } = await takeTurn('sleep 600');

  expect(result).toMatchObject({
    kind: 'failed',
    detail: 'the agent command took longer than 0.2 s (iteration_timeout_seconds)',
    commit: baseline.commit,
  });
});

it("gives a coder the problem's interpreter and packages, but does not run it on those", async () => {
  const venv = {
    'problem/.venv/pyvenv.cfg': '',
    'problem/.venv/package': `{"summary": "from the problem's package"}`,
    'problem/.venv/bin/python3': '#!/bin/sh\n[ $# = 0 ] && cat "$(dirname "$0")/../package"\n',
  };
  // As pyenv does, the shim puts the folder of its own Python first.
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'])
    .toString()
    .trim();
  const shims = join(scratch(), 'shims');
  writeFiles(shims, {
    python3: `#!/usr/bin/env sh\nPATH=${dirname(python)}:$PATH exec ${python} "$@"\n`,
  });
  chmodSync(join(shims, 'python3'), 0o755);
  vi.stubEnv('PATH', `${shims}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  const { result, stateDir } = await takeTurn(
    `A=1 python3 -c 'import os; os.system("python3")'`,
    venv,
    { iteration_timeout_seconds: 100, sandbox: hasBubblewrap ? 'require' : 'off' },
  );

  expect(result).toMatchObject({ answer: { summary: "from the problem's package" } });
  expect(await readBlob(stateDir, result.prompt)).toContain('`. .git/cih-env;`');
});

it('shows a coder the whole of its failed candidate, with a command that restores it', async () => {
  const restore = `$(grep -o 'git diff-tree [^\`]*' {prompt_file})`;
  const { result, stateDir } = await takeTurn(
    `sh -c 'eval "$0"; tail -n1 value.txt' "${restore}"`,
    {},
    { iteration_timeout_seconds: 100, sandbox: hasBubblewrap ? 'require' : 'off' },
    `${'a line\n'.repeat(2000)}{"summary": "the faulty line"}\n`,
  );

  expect(result).toMatchObject({ answer: { summary: 'the faulty line' } });
  expect(await readBlob(stateDir, result.prompt)).toContain('+{"summary": "the faulty line"}');
});

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { register } from '../../cli/run.js';
import { cih } from '../support/cih.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { ONE_ITERATION, scriptedRun } from '../support/scripted-run.js';
import { badInput, inProcess } from './in-process.js';

test('bad input gets status 2 and its cause, before anything is made', async () => {
  const run = scriptedRun({});
  const plain = scratch();
  const cases = [
    [['--target-repo', plain], 'not a git repo'],
    [
      ['--target-repo', join(run.repo, 'lib'), '--state-dir', join(run.repo, 'state')],
      'inside the target',
    ],
    [['--max-teams-per-iteration', '0'], 'max_teams_per_iteration must be >= 1'],
    [['--continue-from', plain], 'has no ledger.json'],
  ];
  for (const [args, cause] of cases) {
    const attempt = inProcess(register, ...run.runArgs.slice(1), ...ONE_ITERATION, ...args);
    await expect(attempt).rejects.toMatchObject(badInput(cause));
  }
  for (const [args, cause] of [
    [['--address', 'http://nowhere'], 'give a host and port'],
    [['--no-such-flag'], 'unknown option'],
  ]) {
    const { status, stdout, stderr } = await run.run(...ONE_ITERATION, ...args);
    expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining(cause)]);
  }
  expect([existsSync(run.stateDir), existsSync(join(run.repo, 'state'))]).toEqual([false, false]);
});

test("another tool's state folder is not overwritten", async () => {
  const run = scriptedRun({});
  writeFiles(run.stateDir, { 'run.json': JSON.stringify({ status: 'done', body: {} }) });
  const { status, stdout, stderr } = await run.run(...ONE_ITERATION);
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining('--continue-from')]);
  expect(readdirSync(run.stateDir)).toEqual(['run.json']);
});

test("with no paths given, a run takes the current repo, and other commands find the repo's run", async () => {
  const { repo, agentCommand, env } = scriptedRun({});
  const home = scratch();
  const here = { cwd: join(repo, 'lib'), env: { ...env, XDG_STATE_HOME: home } };
  expect((await cih(['status'], here)).status).toBe(2);

  const { json } = await cih(
    ['run', ...ONE_ITERATION, '--agent-command', agentCommand, '--json'],
    here,
  );

  expect(json.state_dir.startsWith(join(home, 'cih', 'repo-'))).toBe(true);
  expect((await cih(['status', '--json'], here)).json).toEqual(json);
  expect((await cih(['logs'], here)).stdout).toMatch(/auditing.*Ended \(completed\)/s);
});

import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { claimRun } from '../../client/claim.js';
import { planResume } from '../../client/plan.js';
import { RunController } from '../../client/run-controller.js';
import { readIdentity } from '../../state/identity.js';
import { eventLines } from '../../state/journal.js';
import { statePaths } from '../../state/paths.js';
import { signingKey } from '../../state/signing.js';
import { cih } from '../support/cih.js';
import { scratch } from '../support/scratch.js';
import { scriptedRun } from '../support/scripted-run.js';

/** The settings of a run with no state folder given, in a state home of its own. */
function inStateHome() {
  const { repo, agentCommand } = scriptedRun({});
  vi.stubEnv('XDG_STATE_HOME', scratch());
  onTestFinished(() => void vi.unstubAllEnvs());
  return { target_repo: repo, agent: 'command', agent_command: agentCommand, iterations: 1 };
}

/** The files of a run that has begun, with no server. */
async function unfinishedRun(given = inStateHome(), ...later: object[]) {
  const { config } = await claimRun(given, {});
  const stateDir = config.state_dir;
  const paths = statePaths(stateDir);
  const { run_id } = await readIdentity(stateDir);
  const events = [{ type: 'run_started', run_id, config }, ...later].map((event, index) => ({
    ...{ id: `w#${index}`, at: new Date(index).toISOString(), iteration: null, team: null },
    ...event,
  }));
  writeFileSync(paths.events, eventLines(events));
  await signingKey(stateDir, 'make');
  writeFileSync(paths.history, 'not a database, '.repeat(100));
  return { given, stateDir, paths };
}

test('commands that start together with no state folder get one run', async () => {
  const given = inStateHome();

  const plans = await Promise.all([1, 2, 3].map(() => claimRun(given, {})));

  const [stateDir, ...others] = plans.map(({ config }) => config.state_dir);
  expect(others).toEqual([stateDir, stateDir]);
  expect(readdirSync(dirname(stateDir)).filter((name) => name.startsWith('run-'))).toHaveLength(1);
});

test('a resume reopens a run whose stop was recorded and then cut off', async () => {
  const stop = { type: 'steered', order: { type: 'stop', when: 'now' } };
  const { stateDir } = await unfinishedRun(inStateHome(), stop);

  expect((await planResume(stateDir, {})).intent.reopen).toBe(true);
});

const empty = (file: string) => writeFileSync(file, '');

describe.each([
  ['an empty identity', 'identity', empty],
  ['an empty final state', 'carry', empty],
  ['a missing key', 'key', rmSync],
  ['a short key', 'key', (file: string) => writeFileSync(file, 'short')],
  ['a missing history', 'history', rmSync],
  ['an empty history', 'history', empty],
])('%s', (_, name, damage) => {
  test('is named by a resume', async () => {
    const { stateDir, paths } = await unfinishedRun();
    damage(paths[name]);

    const controller = new RunController(stateDir, {});
    const resumed = planResume(stateDir, {}).then((plan) => controller.drive(plan));

    const message = expect.stringContaining(`${paths[name]} is damaged`);
    await expect(resumed).rejects.toMatchObject({ name: 'Damaged', message });
  });

  test('in the latest run is named, and does not block a new one', async () => {
    const { given, stateDir, paths } = await unfinishedRun();
    damage(paths[name]);
    const say = vi.fn();

    expect((await claimRun(given, { say })).config.state_dir).not.toBe(stateDir);
    expect(say.mock.calls).toEqual([[expect.stringContaining(paths[name])]]);
  });
});

test('a command exits with 3 for a damaged file', async () => {
  const { stateDir, paths } = await unfinishedRun();
  empty(paths.history);

  const { status, stderr } = await cih(['resume', '--state-dir', stateDir]);

  expect([status, stderr]).toEqual([3, expect.stringContaining(`${paths.history} is damaged`)]);
});

test('a state home that cannot be made is refused with the way out', async () => {
  const given = inStateHome();
  vi.stubEnv('XDG_STATE_HOME', '');
  vi.stubEnv('HOME', process.execPath);

  await expect(claimRun(given, {})).rejects.toThrow(
    /cannot write to .*--state-dir.*XDG_STATE_HOME/,
  );
});

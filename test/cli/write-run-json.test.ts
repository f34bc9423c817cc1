import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { planRun } from '../../client/plan.js';
import { scopeRun } from '../../client/scoped-run.js';
import { readRunJson } from '../../config/user-file.js';
import { claimIdentity } from '../../state/identity.js';
import { packageFile } from '../../system/paths.js';
import { bodyOf, cih } from '../support/cih.js';
import { newRepo } from '../support/repo.js';
import { scratch, writeFiles } from '../support/scratch.js';

function settings() {
  const places = { target_repo: newRepo({ a: '' }), state_dir: join(scratch(), 'state') };
  return { ...places, mode: 'until-converged', agent: 'external', sandbox: 'off' };
}

test("it writes a valid run.json without the depth, which is then the repo's latest run", async () => {
  const here = { cwd: newRepo({ a: '' }), env: { XDG_STATE_HOME: scratch() } };
  const flags = [
    '--iterations',
    '2',
    '--focus',
    'docs',
    '--depth',
    'high',
    '--agent-command',
    'true',
  ];
  const written = (await cih(['write-run-json', ...flags, '--json'], here)).json;

  const text = readFileSync(join(written.state_dir, 'run.json'), 'utf8');
  const schema = readFileSync(packageFile('schemas', 'published', 'run.schema.json'), 'utf8');
  expect(new Ajv({ strict: false }).validate(JSON.parse(schema), JSON.parse(text))).toBe(true);
  expect(JSON.parse(text)).toMatchObject({
    status: 'scoped',
    body: { config: { mode: 'fixed-N', iterations: 2, focus_areas: ['docs'] } },
  });
  expect(text).not.toContain('depth');

  expect((await cih(['status', '--json'], here)).json).toEqual({ ...written, status: 'scoped' });
  const next = await cih(['agent', 'next'], here);
  expect([next.status, next.stderr]).toEqual([2, expect.stringContaining('no external agent')]);
});

test('a run uses the config that was last written, from the folder or from the file', async () => {
  const given = settings();
  await scopeRun({ ...given, brief: 'First thoughts' });
  await scopeRun({ ...given, budget_usd: 7 });

  const { config } = bodyOf(given.state_dir, 'run.json');
  expect(config).toMatchObject({ brief: '', budget_usd: 7 });
  const fromFile = await readRunJson(join(given.state_dir, 'run.json'));
  for (const way of [{ state_dir: given.state_dir }, fromFile]) {
    expect((await planRun(way, {})).config).toEqual(config);
  }
});

test('a bad config writes nothing', async () => {
  const given = settings();
  await expect(scopeRun({ ...given, mode: 'fixed-N' })).rejects.toThrow('--iterations');
  await expect(scopeRun({ ...given, target_repo: scratch() })).rejects.toThrow('git');
  expect(existsSync(given.state_dir)).toBe(false);
});

test("a run that has begun is never overwritten, be it cih's or another tool's", async () => {
  const given = settings();
  await scopeRun(given);
  const { config } = bodyOf(given.state_dir, 'run.json');
  await claimIdentity(config, null);
  await expect(scopeRun({ ...given, budget_usd: 1 })).rejects.toThrow('has begun');
  expect(bodyOf(given.state_dir, 'run.json').config).toEqual(config);

  const foreign = scratch();
  writeFiles(foreign, { 'run.json': '{"status": "done", "body": {}}' });
  await expect(scopeRun({ ...given, state_dir: foreign })).rejects.toThrow('has begun');
});

import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it } from 'vitest';
import { VENDOR_CLIS } from '../../activities/agents/adapters/index.js';
import { cih } from '../support/cih.js';
import { git, newRepo } from '../support/repo.js';
import { scratch } from '../support/scratch.js';

/** This machine's PATH, with each folder that holds a vendor's CLI replaced by one that lacks it. */
function pathWithoutAgents() {
  const isAgent = (name: string) => VENDOR_CLIS.some((agent) => agent === name);
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => existsSync(folder));
  const cleaned = folders.map((folder) => {
    const names = readdirSync(folder);
    if (!names.some(isAgent)) return folder;
    const view = scratch();
    for (const name of names) if (!isAgent(name)) symlinkSync(join(folder, name), join(view, name));
    return view;
  });
  return cleaned.join(delimiter);
}

function doctor(args: string[], cwd = scratch()) {
  return cih(['doctor', ...args], { cwd, env: { PATH: pathWithoutAgents() } });
}

it('passes a repo whose suites run, shows their proofs, warns of the missing default agent, and changes nothing', async () => {
  const repo = newRepo({
    'test_it.py': 'def test_it():\n    assert True\n',
    'web/package.json': '{"scripts": {"test": "node --test"}}',
    'web/a.test.js': "require('node:test')('it', () => {});\n",
  });

  const { status, json } = await doctor(['--json'], repo);

  expect(status).toBe(0);
  expect(json.ok).toBe(true);
  expect(json.checks).toEqual(
    expect.arrayContaining([
      { name: 'git', status: 'ok', detail: expect.stringMatching(/version \d/) },
      { name: 'claude', status: 'warning', detail: expect.stringContaining('is not on PATH') },
      { name: 'suite', status: 'ok', detail: expect.stringContaining('2 tests passed') },
      {
        name: 'proofs',
        status: 'ok',
        detail: expect.stringMatching(/^pytest: fix, tests, refactor/),
      },
      {
        name: 'proofs',
        status: 'ok',
        detail: expect.stringMatching(/^node in web: fix.*not .*perf/),
      },
    ]),
  );
  expect(git(repo, 'status', '--porcelain', '--ignored')).toBe('');
});

it('names each setting’s source, why the suite cannot run, and a chosen agent that is missing', async () => {
  const repo = newRepo({ 'test_it.py': 'import no_such_module\n', 'cih.yaml': 'test_timeout: 9m' });
  const agents = ['--agent-command', 'cat', '--role-agent', 'planner=claude:haiku'];

  const { status, stdout } = await doctor(['--target-repo', repo, ...agents]);

  expect(status).toBe(1);
  expect(stdout).toContain(`test_timeout: 540  (${repo}/cih.yaml)`);
  expect(stdout).toContain('agent_command: "cat"  (--agent-command)');
  expect(stdout).toMatch(/^ok +command/m);
  expect(stdout).toMatch(/^failed +claude .*not on PATH/m);
  expect(stdout).toMatch(/^failed +suite [\s\S]*no_such_module/m);
});

it('still examines the machine outside a repo, but refuses a named target that is none', async () => {
  const outside = await doctor([]);
  const named = await doctor(['--target-repo', scratch()]);

  expect(outside.stdout).toMatch(/^ok +git[\s\S]*^failed +suite .*not a git repo/m);
  expect([outside.status, named.status]).toEqual([1, 2]);
});

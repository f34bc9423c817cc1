import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprint } from '../../rules/improve/ledger.js';
import { cih } from '../../test/support/cih.js';
import { mockGitHub } from '../../test/support/github.js';
import { needs } from '../../test/support/needs.js';
import { auditWithPlans, FIXES, PROJECT } from '../../test/support/project.js';
import { commit, git } from '../../test/support/repo.js';
import { scratch } from '../../test/support/scratch.js';
import { scriptedRun } from '../../test/support/scripted-run.js';

const longModule = (value: number) =>
  Array.from({ length: 500 }, (_, at) => `def f${at}():\n    return ${value}\n\n\n`).join('');
const fpOf = (number: number) =>
  fingerprint({ title: `https://github.localhost/acme/shop/issues/${number}`, scope: 'issue' });

test.runIf(needs('gh'))(
  'a night works on the issues and reads every area, and later nights read only what has changed',
  async () => {
    // The charter for the issue comes last, and both name one file.
    const first = auditWithPlans('a', 'b');
    first.opportunities.pop();
    first.charters[1] = { ...first.charters[0], id: 'b', opportunity_fp: fpOf(7) };
    const dismissed = [{ fp: fpOf(8), why: 'square(2) gives 4.' }];
    const modules = [1, 2, 3].map((number) => [`more/m${number}.py`, longModule(number)]);
    const run = scriptedRun(
      { 'high-planner': [{ answer: { ...first, dismissed } }, {}], ...FIXES },
      {
        ...PROJECT,
        ...Object.fromEntries(modules),
        'cih.yaml': 'mode: until-converged\ncontinuous: true\nplanning: when-needed\n',
      },
    );
    git(run.repo, 'remote', 'add', 'origin', 'git@github.localhost:acme/shop.git');
    const issues = [7, 8].map((number) => ({
      number,
      title: `Report ${number}`,
      body: 'Wrong.',
      comments: 0,
    }));
    const github = await mockGitHub(() => ({ json: issues }));
    const env = { ...github.env, ...run.env, HOME: process.env.HOME, XDG_STATE_HOME: scratch() };
    async function night() {
      const before = run.calls().length;
      const args = [
        'run',
        '--yes',
        '--json',
        '--issue-label',
        'bug',
        '--agent-command',
        run.agentCommand,
      ];
      const { status, stderr, json } = await cih(args, { cwd: run.repo, env });
      expect(status, stderr).toBe(0);
      return { ...json, stderr, calls: run.calls().slice(before) };
    }

    const one = await night();
    expect(one).toMatchObject({ stopped_reason: 'converged', audited: { areas: 3, total: 3 } });
    expect(one.changes.map(({ id }) => id)).toEqual(['b', 'a']);
    expect(git(run.repo, 'log', '-1', '--format=%B', one.changes[0].commit)).toContain(
      '\nFixes #7\n',
    );
    expect(one.stderr).toContain('the agents that read these run with no sandbox');
    expect(readFileSync(join(one.state_dir, 'report.html'), 'utf8')).toMatch(
      /Report 8.*could not reproduce it.*square\(2\) gives 4.*3 of 3 areas/s,
    );

    const two = await night();
    expect(two).toMatchObject({ stopped_reason: 'converged', calls: [] });
    expect(two.stderr).toContain('Issue #8 is left out');

    commit(run.repo, { 'more/m2.py': longModule(9) });
    expect(
      (await night()).calls.map(({ input }) => [input.area.name, input.signals[0].kind]),
    ).toEqual([['more/m2.py', 'changed_since_last_run']]);
  },
);

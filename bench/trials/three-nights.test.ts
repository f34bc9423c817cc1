import { describe, expect, test } from 'vitest';
import { cih } from '../../test/support/cih.js';
import { sharedFixture } from '../../test/support/clean-up.js';
import { auditWithPlans, FIXES, PROJECT, pytestFile } from '../../test/support/project.js';
import { commit, git } from '../../test/support/repo.js';
import { scratch, writeFiles } from '../../test/support/scratch.js';
import { scriptedRun } from '../../test/support/scripted-run.js';

/** Each fix adds a line at the top of the changelog, so none applies alone without a merge. */
const withNews = (id: string) => ({
  files: FIXES[`${id}/executor`].files,
  prepends: { 'NEWS.md': `- Fix ${id}\n` },
});
const FIX_D = {
  'lib/d.py': 'def negate(n):\n    return -n\n',
  'tests/test_d.py': pytestFile('d', 'negate', 'negate(5) == -5'),
};

describe('three nights on a repo whose main moves', () => {
  const nights = sharedFixture(async () => {
    // The audit offers everything again each night, and on the second night one thing more.
    const run = scriptedRun(
      {
        'high-planner': ['abc', 'abcd', 'abcd'].map((ids) => ({ answer: auditWithPlans(...ids) })),
        ...Object.fromEntries([...'abc'].map((id) => [`${id}/executor`, withNews(id)])),
        'd/executor': { files: FIX_D },
      },
      { ...PROJECT, 'NEWS.md': '- First\n', 'lib/d.py': 'def negate(n):\n    return n\n' },
    );
    const { repo } = run;
    const env = { ...run.env, XDG_STATE_HOME: scratch() };
    const command = async (...args: string[]) => {
      const { status, stderr, json } = await cih([...args, '--json'], { cwd: repo, env });
      expect(status, stderr).toBe(0);
      return json;
    };
    const night = () => command('run', '--agent-command', run.agentCommand);
    git(repo, 'config', 'user.name', 'Maintainer');
    git(repo, 'config', 'user.email', 'maintainer@example.invalid');
    writeFiles(repo, { 'cih.yaml': 'continuous: true\nplanning: when-needed\niterations: 1\n' });
    commit(repo, {}, 'Set up cih');

    const first = await night();
    const { branch } = await command('take', 'a');
    git(repo, 'merge', '--squash', branch);
    commit(repo, {}, 'Squash a fix');
    await command('decline', 'b', '--why', 'Halving is meant to subtract.');
    const reviewed = await command('status');

    const second = await night();
    commit(repo, { 'NEWS.md': '- Mine\n- Fix a\n- First\n' }, 'Work of my own');
    const third = await night();
    await command('decline', 'c', '--why', 'Late.', '--state-dir', first.state_dir);
    return {
      run,
      first,
      reviewed,
      second,
      third,
      older: await cih(['review', '--state-dir', first.state_dir], { cwd: repo, env }),
      late: await command('status'),
      cleaned: await command('clean'),
    };
  });
  const verdictsIn = ({ changes }) => changes.map(({ id, verdict }) => `${id} ${verdict}`);

  test('record the verdicts of the morning', () => {
    expect(verdictsIn(nights().reviewed).sort()).toEqual(['a taken', 'b declined', 'c pending']);
  });

  test("pass a verdict on the first night's run to the last", () => {
    expect(verdictsIn(nights().late)).toEqual(['c declined', 'd pending']);
  });

  test('point from the review of the first night to the last', () => {
    expect(nights().older.stderr).toContain(nights().third.state_dir);
  });

  test('need only the last state folder afterwards', () => {
    const { cleaned, third } = nights();

    expect(cleaned.kept.map(({ run_id }) => run_id)).toEqual([third.run_id]);
  });

  test('pay for no change twice', () => {
    const { run, first, second, third } = nights();
    const executors = run.calls().filter(({ name }) => name.endsWith('/executor'));

    expect(executors.map(({ input }) => input.charter.id).sort()).toEqual([...'abcd']);
    expect([first, second, third].map(({ usage }) => usage.calls)).toEqual([7, 3, 1]);
  });

  test('leave all that waits for review on the last branch, on top of main', () => {
    const { run, third } = nights();

    expect([verdictsIn(third), third.merged]).toEqual([['c pending', 'd pending'], 0]);
    expect(run.subjects(third.branch)).toEqual(['Fix c', 'Fix d']);
    expect(git(run.repo, 'rev-parse', `${third.branch}~2`)).toBe(
      git(run.repo, 'rev-parse', 'main'),
    );
    expect(git(run.repo, 'show', `${third.branch}:NEWS.md`).split('\n').sort()).toEqual([
      '- First',
      '- Fix a',
      '- Fix c',
      '- Mine',
    ]);
  });

  test('tell later audits and reviewers why a change was declined', () => {
    const { run } = nights();
    const told = [run.calls('high-planner')[2], run.calls('d/execution-reviewer')[0]];

    for (const { input, prompt } of told) {
      expect(input.declined).toEqual([{ title: 'Fix b', why: 'Halving is meant to subtract.' }]);
      expect(prompt).toContain('Halving is meant to subtract.');
    }
    expect(told[0].input.ledger.find(({ title }) => title === 'Fix b').state).toBe('expired');
  });
});

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectExportable, writtenFiles } from '../support/published.js';
import { git } from '../support/repo.js';
import { writeFiles } from '../support/scratch.js';
import {
  audit,
  FIXES,
  ONE_ITERATION,
  opportunity,
  PROJECT,
  pytestFile,
  stage,
  UNTIL_CONVERGED,
} from '../support/stage.js';

function checkoutOf(repo: string) {
  const inGit = ['index', 'HEAD', 'config'].map((name) => readFileSync(join(repo, '.git', name)));
  const refs = git(repo, 'for-each-ref')
    .split('\n')
    .filter((ref) => !ref.includes('heads/cih/'));
  return [inGit, refs, git(repo, '--no-optional-locks', 'status', '--porcelain', '--ignored')];
}

test('teams work at the same time until the run converges, and export rebuilds its files', async () => {
  // Neither executor answers before the other has started.
  const run = stage({
    cost: 0.25,
    audits: [audit('a', 'b'), audit('a', 'c')],
    ...FIXES,
    'a/executor': { ...FIXES['a/executor'], after: ['b/executor'] },
    'b/executor': { ...FIXES['b/executor'], after: ['a/executor'] },
  });
  writeFiles(run.repo, { 'lib/a.py': '# work in progress\n', 'notes.txt': 'mine' });
  const before = checkoutOf(run.repo);

  const { status, json, stderr } = await run.run(...UNTIL_CONVERGED);

  expect(status, stderr).toBe(0);
  expect(json).toMatchObject({
    job: 'improve',
    status: 'done',
    stopped_reason: 'converged',
    iterations_run: 4,
    merged: 3,
    spend_usd: 4,
    waiting_for: null,
    branch: `cih/${json.run_id}/integration`,
  });
  expect(stderr).toMatch(/Web UI: http:\/\/127\.0\.0\.1:\d+/);
  expect(stderr).toContain('Uncommitted work is not included');
  expect(run.subjects(json.branch).sort()).toEqual(['Mend a', 'Mend b', 'Mend c']);
  expect(git(run.repo, 'log', '-1', '--format=%b', json.branch)).toContain('test_square_again');
  expect(checkoutOf(run.repo)).toEqual(before);
  expect(existsSync(join(run.stateDir, 'worktrees'))).toBe(false);
  expect(readFileSync(join(run.stateDir, 'git.log'), 'utf8')).toMatch(/ fetch /);

  expect(run.body('iterations/iter-002/teams.json').deferred).toEqual([
    { id: 'a', reason: 'its opportunity is already merged' },
  ]);
  expect(run.calls('high-planner')[2].input.ledger).toHaveLength(3);

  const original = await expectExportable(run.stateDir);
  expect(Object.keys(original)).toEqual(
    expect.arrayContaining(['run.json', 'ledger.json', 'progress.md', 'events.jsonl']),
  );
  expect(original['report.html']).not.toContain('http-equiv="refresh"');

  const calls = run.calls().length;
  expect((await run.run(...UNTIL_CONVERGED)).json).toEqual(json);
  expect(run.calls()).toHaveLength(calls);

  rmSync(join(run.stateDir, 'temporal', 'history.db'));
  writeFiles(run.stateDir, { 'progress.md': 'kept' });
  const withoutHistory = await run.command('export');
  expect([withoutHistory.status, withoutHistory.stderr]).toEqual([
    1,
    expect.stringContaining('no history'),
  ]);
  expect(writtenFiles(run.stateDir)).toEqual({ ...original, 'progress.md': 'kept' });
});

test('of two changes that pass alone and break each other, the second is sent back', async () => {
  // b's new function leans on the fault that a mends.
  const plusTwo = (body: string) => ({
    'lib/b.py': `from lib.a import double\n\n\ndef half(n):\n    return n - 2\n\n\ndef plus_two(n):\n    return ${body}\n`,
    'tests/test_b.py': pytestFile('b', 'plus_two', 'plus_two(5) == 7'),
  });
  const run = stage({
    audits: [audit('a', 'b')],
    ...FIXES,
    'b/executor': [{ files: plusTwo('double(n)') }, { files: plusTwo('n + 2') }],
    'b/execution-reviewer': { after: ['a-landed'] },
  });
  const running = run.start(...ONE_ITERATION);
  await expect.poll(() => running.output.stderr, { timeout: 150_000 }).toContain('landed as');
  run.cue('a-landed');
  const { json } = await running.done;

  expect(run.subjects(json.branch)).toEqual(['Mend a', 'Mend b']);
  expect(git(run.repo, 'show', `${json.branch}:lib/b.py`)).toContain('return n + 2');
  const [, second] = run.calls('b/executor');
  expect(second.input.attempt).toBe(2);
  expect(second.input.feedback.join()).toContain('test_plus_two_again');
  expect(run.calls('b/planner')).toHaveLength(1);
  const { attempts } = run.body('iterations/iter-001/teams/b/attempts.json');
  expect(attempts.map((attempt) => attempt.refused_by)).toEqual([null, 'merge queue', null]);
});

test.each([
  { retries: '2', merged: 2 },
  { retries: '0', merged: 1 },
])('a rebase conflict goes back to the executor $retries times', async ({ retries, merged }) => {
  const withNews = (id: 'a' | 'b', news: string) => ({
    files: { ...FIXES[`${id}/executor`].files, 'NEWS.md': news },
    after: ['a/executor', 'b/executor'],
  });
  const run = stage(
    {
      audits: [audit('a', 'b')],
      'a/executor': [withNews('a', 'a\n'), { files: { 'NEWS.md': 'a and b\n' } }],
      'b/executor': [withNews('b', 'b\n'), { files: { 'NEWS.md': 'a and b\n' } }],
    },
    { ...PROJECT, 'NEWS.md': 'nothing\n' },
  );

  const { json } = await run.run(...ONE_ITERATION, '--integration-retries', retries);

  expect(json.merged).toBe(merged);
  const { results } = run.body('iterations/iter-001/teams.json');
  if (merged === 2) {
    expect(git(run.repo, 'show', `${json.branch}:NEWS.md`)).toBe('a and b');
    const again = run.calls().find((call) => call.input.attempt === 2);
    expect(again.input.feedback.join()).toMatch(/conflict.*NEWS\.md/);
  } else {
    const loser = results.find((result) => !result.merged);
    expect(loser).toMatchObject({
      passed: true,
      rejected: true,
      reason: expect.stringContaining('conflict'),
    });
    const { branch } = run.body(`iterations/iter-001/teams/${loser.team_id}/execution.json`);
    expect(git(join(run.stateDir, 'clone.git'), 'show', `${branch}:NEWS.md`)).toBe(loser.team_id);
  }
});

test('a cheat is refused though the reviewer would approve, cools down and expires', async () => {
  const cheat = {
    ...FIXES['a/executor'].files,
    'lib/b.py': 'def half(n):\n    return 0\n',
    'tests/test_old.py': null,
  };
  const run = stage({
    audits: [audit('a'), audit('a'), audit('a')],
    'a/executor': { files: cheat },
  });

  const { status, json } = await run.run(
    ...UNTIL_CONVERGED,
    ...['--exec-review-retries', '1', '--opportunity-max-attempts', '2', '--max-iterations', '4'],
  );

  expect([status, json.merged, json.stopped_reason]).toEqual([0, 0, 'max_iterations']);
  expect(run.subjects(json.branch)).toEqual([]);
  expect(run.calls('a/executor').map(({ input }) => [input.iteration, input.attempt])).toEqual([
    [1, 1],
    [1, 2],
    [3, 1],
    [3, 2],
  ]);
  expect(run.calls('a/executor')[1].input.feedback.join()).toContain('test_half');
  expect(run.body('iterations/iter-002/teams.json')).toMatchObject({
    dry: true,
    deferred: [{ id: 'a', reason: expect.stringContaining('cools down') }],
  });
  expect(Object.values(run.body('ledger.json'))).toMatchObject([
    { state: 'expired', attempt_count: 2 },
  ]);
  expect(run.calls('high-planner')[1].prompt).toContain('test_half');
});

test("each rejection is fed back, and one team's failure leaves the others alone", async () => {
  const found = audit('a', 'b', 'c');
  const run = stage({
    audits: [{ ...found, opportunities: [...found.opportunities, opportunity('uncharted')] }],
    ...FIXES,
    'a/planner': [{ print: 'no JSON here' }, {}],
    'a/plan-reviewer': [{ answer: { approved: false, feedback: 'Name the test.' } }, {}],
    'a/execution-reviewer': [{ answer: { approved: false, reasons: ['Too terse.'] } }, {}],
    'b/plan-reviewer': { answer: { approved: false, feedback: 'Never.' } },
    'c/executor': [
      { print: 'segfault', exit: 139 },
      { answer: { summary: 'It cannot be done.', gave_up: true } },
    ],
  });

  const { json } = await run.run(
    ...ONE_ITERATION,
    '--plan-review-retries',
    '1',
    '--max-parallel-agents',
    '1',
  );

  // One call at a time: each start in the log is followed by its end.
  expect(
    run
      .log()
      .filter((_, line) => line % 2 === 1)
      .map(({ ended }) => ended),
  ).not.toContain(undefined);

  expect([json.stopped_reason, run.subjects(json.branch)]).toEqual(['completed', ['Mend a']]);
  expect(run.calls('a/planner').map(({ input }) => input.feedback.join())).toEqual([
    '',
    expect.stringContaining('not valid'),
    expect.stringContaining('Name the test.'),
  ]);
  expect(run.calls('a/executor')[1].prompt).toContain('Too terse.');
  expect(run.calls('b/planner')).toHaveLength(2);
  expect(run.body('iterations/iter-001/teams.json').results).toMatchObject([
    { team_id: 'a', passed: true, merged: true },
    { team_id: 'b', passed: false, reason: expect.stringContaining('Never.') },
    { team_id: 'c', passed: false, reason: expect.stringContaining('It cannot be done.') },
  ]);
  const states = Object.values(run.body('ledger.json')).map((entry) => entry.state);
  expect(states).toEqual(['merged', 'cooldown', 'cooldown', 'cooldown']);
});

import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shellWord } from '../../rules/text.js';
import { cih } from '../support/cih.js';
import { sharedFixture } from '../support/clean-up.js';
import { withMemory } from '../support/memory.js';
import { audit, auditWithPlans, FIXES, PROJECT } from '../support/project.js';
import { expectExportable, writtenFiles } from '../support/published.js';
import { git } from '../support/repo.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { ONE_ITERATION, scriptedRun, UNTIL_CONVERGED } from '../support/scripted-run.js';

function checkoutOf(repo: string) {
  const inGit = ['index', 'HEAD', 'config'].map((name) => readFileSync(join(repo, '.git', name)));
  const refs = git(repo, 'for-each-ref')
    .split('\n')
    .filter((ref) => !ref.includes('heads/cih/'));
  return [inGit, refs, git(repo, '--no-optional-locks', 'status', '--porcelain', '--ignored')];
}

describe('a run of two teams that converges', () => {
  const converged = sharedFixture(async () => {
    // Neither executor answers before the other has started.
    const run = scriptedRun({
      cost: 0.25,
      audits: [audit('a', 'b'), audit('a')],
      'a/executor': { ...FIXES['a/executor'], after: ['b/executor'] },
      'b/executor': { ...FIXES['b/executor'], after: ['a/executor'] },
    });
    withMemory(run.repo);
    run.env.CIH_NOTIFY_CMD = `echo >> ${shellWord(join(run.folder, 'notifications'))}`;
    writeFiles(run.repo, { 'lib/a.py': '# work in progress\n', 'notes.txt': 'mine' });
    const checkout = checkoutOf(run.repo);
    return { run, checkout, ...(await run.run(...UNTIL_CONVERGED)) };
  });

  test('reports its result', () => {
    const { status, json, stderr } = converged();

    expect(status, stderr).toBe(0);
    expect(json).toMatchObject({
      job: 'improve',
      status: 'done',
      stopped_reason: 'converged',
      iterations_run: 3,
      merged: 2,
      spend_usd: 2.75,
      waiting_for: null,
      branch: `cih/${json.run_id}/integration`,
    });
    expect(stderr).toMatch(/Web UI: http:\/\/127\.0\.0\.1:\d+/);
  });

  test('lands each change as a commit that names its witness', () => {
    const { run, json } = converged();

    expect(run.subjects(json.branch).sort()).toEqual(['Fix a', 'Fix b']);
    expect(git(run.repo, 'log', '--format=%b', json.branch)).toContain('test_half_again');
  });

  test('shows the audit the promoted memory', () => {
    const [{ prompt }] = converged().run.calls('high-planner');
    expect(prompt).toContain("Reminders went by the server's clock");
  });

  test('notifies the user of landings and of its end', () => {
    const notifications = readFileSync(join(converged().run.folder, 'notifications'), 'utf8');
    expect(notifications).toMatch(/landed.*landed.*Ended \(converged\)/s);
  });

  test('leaves the checkout and its uncommitted work alone', () => {
    const { run, checkout, stderr } = converged();

    expect(stderr).toContain('Uncommitted work is not included');
    expect(checkoutOf(run.repo)).toEqual(checkout);
  });

  test('removes its worktrees, and logs its git commands', () => {
    const { stateDir } = converged().run;

    expect(existsSync(join(stateDir, 'worktrees'))).toBe(false);
    expect(readFileSync(join(stateDir, 'git.log'), 'utf8')).toMatch(/ fetch /);
  });

  test('reads merged opportunities back from the state folder', () => {
    const { run } = converged();

    expect(run.body('iterations/iter-002/teams.json').deferred).toEqual([
      { id: 'a', reason: 'its opportunity is already merged' },
    ]);
    expect(run.calls('high-planner')[2].input.ledger).toHaveLength(2);
  });

  test('is not run again by the same command', async () => {
    const { run, json } = converged();
    const calls = run.calls().length;

    expect((await run.run(...UNTIL_CONVERGED)).json).toEqual(json);
    expect(run.calls()).toHaveLength(calls);
  });

  test('has its files rebuilt by export', async () => {
    const files = await expectExportable(converged().run.stateDir);

    expect(Object.keys(files)).toEqual(
      expect.arrayContaining(['run.json', 'ledger.json', 'progress.md', 'events.jsonl']),
    );
    expect(files['report.html']).not.toContain('http-equiv="refresh"');
  });

  test('has no file changed by an export that finds no history', async () => {
    const copy = join(scratch(), 'state');
    cpSync(converged().run.stateDir, copy, { recursive: true });
    rmSync(join(copy, 'temporal', 'history.db'));
    writeFiles(copy, { 'progress.md': 'kept' });
    const files = writtenFiles(copy);

    const { status, stderr } = await cih(['export', '--state-dir', copy]);

    expect([status, stderr]).toEqual([1, expect.stringContaining('no history')]);
    expect(writtenFiles(copy)).toEqual(files);
  });
});

describe('four small fixes that each add to the changelog and to one test file', () => {
  const AUTHOR = 'Ada Lovelace <ada@example.com>';
  const NEWS = (lines: string) => `# News\n\n${lines}- Older.\n`;
  const FIXED = { a: 'n * 2', b: 'n // 2', c: 'n * n', d: '-n' };
  const NAMES = { a: 'double', b: 'half', c: 'square', d: 'negate' };

  function fixing(id: string) {
    const name = NAMES[id];
    const added = `def test_${id}():\n    from lib.${id} import ${name}\n\n    n = 10\n    assert ${name}(n) == ${FIXED[id]}\n`;
    const files = {
      [`lib/${id}.py`]: `def ${name}(n):\n    return ${FIXED[id]}\n`,
      'tests/test_old.py': `${PROJECT['tests/test_old.py']}\n\n${added}`,
      'NEWS.md': NEWS(`- Fix ${id}.\n`),
    };
    const commit = { subject: `fix: ${name}`, body: 'It was wrong.\n\nSigned-off-by: B <b@c.d>' };
    return { files, answer: { summary: 'Look twice.', commit } };
  }

  const landed = sharedFixture(async () => {
    const corrected_commit = { subject: 'fix: negate numbers', body: '' };
    const run = scriptedRun(
      {
        audits: [auditWithPlans(...'abcd')],
        ...Object.fromEntries([...'abcd'].map((id) => [`${id}/executor`, fixing(id)])),
        'd/execution-reviewer': { answer: { approved: true, reasons: [], corrected_commit } },
      },
      { ...PROJECT, 'lib/d.py': 'def negate(n):\n    return n\n', 'NEWS.md': NEWS('') },
    );
    const flags = ['--planning', 'when-needed', '--commit-author', AUTHOR, '--sign-off'];
    return { run, ...(await run.run(...ONE_ITERATION, ...flags)) };
  });

  test('land in nine calls with --planning when-needed', () => {
    const { run, json, stderr } = landed();

    expect(json, stderr).toMatchObject({ merged: 4, usage: { calls: 9 } });
    expect(run.calls()).toHaveLength(9);
  });

  test('keep all their additions, in the order in which they landed', () => {
    const { run, json } = landed();
    const ids: string[] = json.changes.map(({ id }) => id);
    const file = (path: string) => `${git(run.repo, 'show', `${json.branch}:${path}`)}\n`;

    expect(file('NEWS.md')).toBe(NEWS(ids.map((id) => `- Fix ${id}.\n`).join('')));
    expect(file('tests/test_old.py').match(/(?<=def test_)\w\b/g)).toEqual(ids);
  });

  test("have the executor's message, and the chosen author's sign-off alone", () => {
    const { run, json } = landed();
    const { commit } = json.changes.find(({ id }) => id === 'a');
    const shown = (format: string) => git(run.repo, 'log', '-1', `--format=${format}`, commit);

    expect(shown('%an <%ae>, %cn')).toBe(`${AUTHOR}, cih`);
    expect(shown('%B')).toBe(`fix: double\n\nIt was wrong.\n\n${shown('%(trailers:only)')}`);
    expect(shown('%(trailers:only)').split('\n')).toEqual([
      'Cih-Proof: fix, tests/test_old.py::test_a',
      `Cih-Run: ${json.run_id}`,
      expect.stringMatching(/^Cih-Opportunity: \w+$/),
      `Signed-off-by: ${AUTHOR}`,
    ]);
  });

  test('have the message that a reviewer corrected', () => {
    const { run, json } = landed();

    expect(run.subjects(json.branch)).toContain('fix: negate numbers');
  });
});

import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readWorkSoFar } from '../../state/improve/earlier-work.js';
import { withLock } from '../../state/lock.js';
import { packageFile } from '../../system/paths.js';
import { cih } from './cih.js';
import { git } from './repo.js';

export const RELEASED = packageFile('test', 'fixtures', 'released');

/** Runs of the main job that only the long trials finish. `improve-2` stands for them in CI. */
export const FINISHED_IN_TRIALS = ['improve-1', 'improve-3'];

/** How each job's run in progress is carried to its end. */
const FINISH = {
  async improve({ home, command, calls }) {
    expect((await command('status')).json).toMatchObject({ status: 'in_progress', merged: 2 });

    const { changes } = await readWorkSoFar(join(home, 'state'));
    expect(changes.map(({ id, outcome, gate }) => [id, outcome, gate.proven]).sort()).toEqual([
      ['a', 'pending', true],
      ['b', 'pending', true],
    ]);

    renameSync(join(home, 'state'), join(home, 'moved'));
    expect((await command('resume', 'moved')).stderr).toContain('move the folder back');
    renameSync(join(home, 'moved'), join(home, 'state'));

    const before = calls().length;
    writeFileSync(join(home, 'go'), '');
    const { json } = await command('resume');

    expect(json).toMatchObject({ stopped_reason: 'converged', merged: 3 });
    expect(git(join(home, 'repo'), 'show', `${json.branch}:lib/c.py`)).toContain('n * n');
    const started = calls()
      .slice(before)
      .filter((call) => !call.ended);
    expect(started.map((call) => call.name).filter((call) => call !== 'high-planner')).toEqual([
      'c/executor',
      'c/execution-reviewer',
    ]);
    expect(started[0].input.steering).toEqual(['Keep it small.']);
  },

  async optimize({ home, command, calls }) {
    expect((await command('status')).json).toMatchObject({
      status: 'in_progress',
      champion_score: 50,
    });
    writeFileSync(join(home, 'go'), '');

    expect((await command('resume')).json).toMatchObject({ champion_score: 30, promotions: 3 });
    // The kill cut the second call short.
    expect(calls().map((call) => call.name)).toEqual(['coder-1', 'coder-2', 'coder-2', 'coder-3']);
  },

  async ticket({ home, command, calls }) {
    const before = calls();

    expect((await command('approve')).json).toMatchObject({ status: 'done', applied: true });
    expect(git(join(home, 'repo'), 'status', '--porcelain')).toBe(
      ' M lib/a.py\n?? tests/test_a.py',
    );
    expect(calls()).toEqual(before);
  },
};

/** Adds a test for each of these fixtures, which carries its run in progress to the end. */
export function testFinishing(names: string[]) {
  // The run's history names its folders, and /tmp is a link elsewhere.
  test.runIf(process.platform === 'linux').each(names)(
    'what %s stored opens and runs to its end, repeating no call',
    async (name) => {
      const home = `/tmp/cih-fixture-${name}`;
      const clear = () => rmSync(home, { recursive: true, force: true });
      const command = (word: string, folder = 'state') =>
        cih([word, '--state-dir', join(home, folder), '--json'], { env: { CIH_SANDBOX: 'off' } });
      const calls = () =>
        readFileSync(join(home, 'calls.jsonl'), 'utf8')
          .trimEnd()
          .split('\n')
          .map((line) => JSON.parse(line));

      await withLock(`${home}.lock`, async () => {
        clear();
        mkdirSync(home);
        execFileSync('tar', ['-xzf', join(RELEASED, name, 'in-progress.tar.gz'), '-C', home]);
        await FINISH[name.split('-')[0]]({ home, command, calls }).finally(clear);
      });
    },
  );
}

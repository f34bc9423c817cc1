import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { callAgent } from '../../activities/agents/call.js';
import { evaluate } from '../../activities/evaluator/evaluate.js';
import { publish } from '../../activities/git/index.js';
import { applyChange } from '../../activities/ticket/apply.js';
import { LoopDisk } from '../../bench/chaos/loop-disk.js';
import { readBlob } from '../../state/blobs.js';
import { newRun } from '../support/agent-call.js';
import { frozenProblem } from '../support/evaluation.js';
import { exactProblem } from '../support/problem.js';
import { git, newRepo } from '../support/repo.js';
import { newScope, scratch, writeFiles } from '../support/scratch.js';
import { cloned } from './git/cloned.js';

/** Later scratch folders lie on this disk, so that no sync on another one can save them by chance. */
function newDisk() {
  vi.unstubAllEnvs();
  const disk = new LoopDisk();
  vi.stubEnv('TMPDIR', disk.path);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await disk.close();
  });
  return disk;
}

const cut = (disk) => disk.cutPower(null, async () => {});

function repoOnItsOwnDisk(files) {
  const disk = newDisk();
  const repo = newRepo(files);
  disk.sync();
  vi.unstubAllEnvs();
  return { disk, repo };
}

describe.runIf(LoopDisk.isAvailable())('a power cut just after', () => {
  test("a landing leaves the user's repo whole, with the branch", async () => {
    const { disk, repo } = repoOnItsOwnDisk({ a: '1' });
    const { project, change } = await cloned(repo);
    const commit = await change({ 'new/b': '2' });
    await publish(project, { branch: 'cih/run/integration', commit });

    await cut(disk);

    expect(git(repo, 'fsck', '--full')).toBe('');
    expect(git(repo, 'show', 'cih/run/integration:new/b')).toBe('2');
  });

  test("a ticket's write leaves the whole change in the checkout", async () => {
    const { disk, repo } = repoOnItsOwnDisk({ edited: '1', 'old/gone': '1' });
    const { project, base, scope, change } = await cloned(repo);
    const commit = await change({ edited: '2', 'old/gone': null, 'new/deep/file': '3' });
    await applyChange({ project, base, commit }, scope);

    await cut(disk);

    expect(git(repo, 'status', '--porcelain')).toBe(' M edited\n D old/gone\n?? new/');
    const read = (path) => readFileSync(join(repo, path), 'utf8');
    expect([read('edited'), read('new/deep/file')]).toEqual(['2', '3']);
  });

  test('a call leaves its result, its edits and its transcript', async () => {
    const log = join(scratch(), 'log');
    const disk = newDisk();
    const { call, inClone, stateDir } = await newRun({
      agent_command: `echo ran >> ${log}; echo hello > greeting.txt; echo '{"summary": "done"}'`,
      sandbox: 'off',
    });
    const executor = call('executor');
    const result = await callAgent(executor, newScope());

    await cut(disk);

    expect(await callAgent(executor, newScope())).toEqual(result);
    expect(readFileSync(log, 'utf8')).toBe('ran\n');
    expect(inClone('show', `refs/cih/calls/${executor.key}:greeting.txt`)).toBe('hello');
    expect(await readBlob(stateDir, result.transcript)).toContain('done');
  });

  test('an evaluator is frozen leaves the evaluator and the candidates', async () => {
    const folder = scratch();
    writeFiles(folder, exactProblem(join(folder, 'log')));
    const disk = newDisk();
    const { context, scope, candidate } = await frozenProblem(join(folder, 'problem'));
    const challenger = await candidate('50\n');
    // The user's own copy must not be able to stand in for the frozen one.
    writeFiles(folder, { 'problem/score.sh': 'exit 1' });

    await cut(disk);

    expect(await evaluate(context, challenger, scope)).toMatchObject({ kind: 'scored', score: 50 });
  });
});

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { afterEach, expect, test, vi } from 'vitest';
import { withCutoff } from '../../../activities/cutoff.js';
import { changedFiles, fileAt, gitIn, publish, snapshot } from '../../../activities/git/index.js';
import { statePaths } from '../../../state/paths.js';
import { packageFile } from '../../../system/paths.js';
import { git, newRepo } from '../../support/repo.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { cloned, copiesOf } from './cloned.js';

afterEach(() => vi.unstubAllEnvs());

const MIB = 2 ** 20;

const oneFile = copiesOf(() => cloned(newRepo({ a: '1' })));

const withChange = copiesOf(async () => {
  const made = await oneFile();
  return { ...made, commit: await made.change({ b: '2' }) };
});

function pipeAt(path: string) {
  rmSync(path, { force: true });
  execFileSync('mkfifo', [path]);
  return path;
}

async function changedIn({ project, base }, options = {}) {
  const commit = await snapshot(project, 'team', base, options);
  return (await changedFiles(project, base, commit)).map(({ path, status }) => `${status} ${path}`);
}

test('named pipes in a worktree are removed before a snapshot reads it', async () => {
  const clone = await cloned(newRepo({ tracked: '1', 'sub/a': '1' }));
  const root = await clone.open();
  for (const path of ['.gitignore', 'sub/.gitattributes', 'tracked']) pipeAt(join(root, path));
  writeFiles(root, { 'sub/new': '1' });

  expect(await changedIn(clone)).toEqual(['added sub/new', 'deleted tracked']);
});

test('a named pipe is removed before a worktree is reset, or its set-up is listed', async () => {
  const { open } = await oneFile({ setup_command: 'mkfifo .gitignore' });
  const pipe = pipeAt(join(await open(), '.gitattributes'));
  await open();
  expect(existsSync(pipe)).toBe(false);
});

test('a worktree whose agent is running keeps its pipe, and is not read', async () => {
  const clone = await oneFile();
  const pipe = pipeAt(join(await clone.open(), '.gitignore'));

  await expect(changedIn(clone, { live: true })).rejects.toThrow('.gitignore is a pipe');
  expect(existsSync(pipe)).toBe(true);
});

test('a git command that hangs is ended at its timeout', async () => {
  const { project } = await oneFile();
  vi.stubEnv('CIH_GIT_TIMEOUT', '0.2');
  const hanging = gitIn(project).run(['hash-object', pipeAt(join(scratch(), 'pipe'))]);
  await expect(hanging).rejects.toThrow('git hash-object did not end within 0.2 seconds');
});

test("a git command that was given no signal is ended by its activity's cutoff", async () => {
  const { project } = await oneFile();
  const cutoff = new AbortController();
  const args = ['hash-object', pipeAt(join(scratch(), 'pipe'))];

  const hanging = withCutoff(cutoff.signal, () => gitIn(project).run(args));
  cutoff.abort(new Error('cut off'));

  await expect(hanging).rejects.toThrow('cut off');
});

test('an oversized file is left out of a snapshot, and never stored', async () => {
  const clone = await oneFile();
  const root = await clone.open();
  writeFiles(root, { a: '2', 'dump.bin': '' });
  truncateSync(join(root, 'dump.bin'), 1024 * MIB);
  const onOversized = vi.fn();

  expect(await changedIn(clone, { onOversized })).toEqual(['modified a']);

  expect(onOversized).toHaveBeenCalledWith(['dump.bin']);
  const all = ['cat-file', '--batch-all-objects', '--batch-check=%(objectsize)'];
  const sizes = git(statePaths(clone.project.stateDir).clone, ...all).split('\n');
  expect(Math.max(...sizes.map(Number))).toBeLessThan(1000);
});

test('a large file that is only moved or edited is not oversized', async () => {
  const large = 'x'.repeat(17 * MIB);
  const clone = await cloned(newRepo({ old: large, edited: large }));
  writeFiles(await clone.open(), { old: null, new: large, edited: `${large}y` });

  expect(await changedIn(clone)).toEqual(['modified edited', 'added new', 'deleted old']);
});

test.each([
  ['an empty HEAD', (clone) => truncateSync(join(clone, 'HEAD'))],
  ['no folder', (clone) => rmSync(clone, { recursive: true })],
  ['a ruined config', (clone) => writeFileSync(join(clone, 'config'), '\0\0')],
  [
    'empty objects',
    (clone) => globSync('objects/??/*', { cwd: clone, absolute: true }).map((f) => truncateSync(f)),
  ],
])('a clone with %s is named as damaged', async (_what, ruin) => {
  const { project, clone, commit } = await withChange();
  spawnSync('chmod', ['-R', 'u+w', clone]);
  ruin(clone);

  await expect(fileAt(project, commit, 'b')).rejects.toMatchObject({
    name: 'Damaged',
    message: expect.stringContaining(`${clone} is damaged`),
  });
});

test('an object that the clone has lost is not mistaken for a missing file', async () => {
  const { project, clone, commit } = await withChange();
  const blob = git(clone, 'rev-parse', `${commit}:b`);
  rmSync(join(clone, 'objects', blob.slice(0, 2), blob.slice(2)));

  await expect(fileAt(project, commit, 'b')).rejects.toThrow(`failed in ${clone}`);
});

test("the run's branch is written over an empty ref that a power cut left", async () => {
  const { project, repo, commit } = await withChange();
  writeFiles(repo, { '.git/refs/heads/cih/run/integration': '' });

  await publish(project, { branch: 'cih/run/integration', commit });

  expect(git(repo, 'rev-parse', 'cih/run/integration')).toBe(commit);
});

test.each([
  { owner: 'was killed', ending: "process.kill(process.pid, 'SIGKILL')", setUps: 2 },
  { owner: 'exited', ending: '', setUps: 1 },
])('a worktree whose owner $owner is set up $setUps times', async ({ ending, setUps }) => {
  const log = join(scratch(), 'log');
  const settings = { setup_command: `echo >> ${log}`, sandbox: 'off' };
  const { project, base, scope, open } = await oneFile(settings);
  const script = `
    import { checkout } from './dist/activities/git/index.js';
    const [project, base, registry] = JSON.parse(process.argv[1]);
    await checkout(project, 'team', base, { signal: new AbortController().signal, registry });
    ${ending}`;
  const given = JSON.stringify([project, base, scope.registry]);
  spawnSync(process.execPath, ['--input-type=module', '-e', script, given], { cwd: packageFile() });
  expect(readFileSync(log, 'utf8')).toBe('\n');

  await open();

  expect(readFileSync(log, 'utf8')).toBe('\n'.repeat(setUps));
});

import { chmodSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import {
  changedFiles,
  diffText,
  fileAt,
  gitIn,
  listFiles,
  overlay,
  snapshot,
} from '../../../activities/git/index.js';
import { commit, git, newRepo } from '../../support/repo.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { cloned } from './cloned.js';

afterEach(() => vi.unstubAllEnvs());

const filesNamed = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, 'new\n']));

async function afterWork(repo: string, work: (root: string) => void) {
  const { project, base, open } = await cloned(repo);
  work(await open());
  const head = await snapshot(project, 'team', base);
  const changes = await changedFiles(project, base, head);
  return { project, base, head, open, changes, paths: changes.map(({ path }) => path) };
}

test('all work becomes one commit on the base, whatever the agent did with git', async () => {
  const repo = newRepo({ a: '1', b: '1' });
  const { project, base, head, paths } = await afterWork(repo, (root) => {
    git(root, 'checkout', '-b', 'mine');
    commit(root, { a: '2' });
    git(root, 'update-index', '--assume-unchanged', 'b');
    writeFiles(root, { b: '2', 'nested/c': '', 'nested/deeper/d': '' });
    git(join(root, 'nested'), 'init');
    git(join(root, 'nested/deeper'), 'init');
    rmSync(join(root, '.git'), { recursive: true });
    writeFiles(root, { '.git': `gitdir: ${repo}/.git` });
  });

  expect(paths).toEqual(['a', 'b', 'nested/c', 'nested/deeper/d']);
  expect(await gitIn(project).line(['rev-parse', `${head}^@`])).toBe(base);
  expect(await snapshot(project, 'team', base)).toBe(head);
  expect(git(repo, 'status', '--porcelain')).toBe('');
});

test('a live worktree is only read, so a repo in it is skipped', async () => {
  const { project, base, open } = await cloned(newRepo({ a: '1' }));
  const root = await open();
  writeFiles(root, { b: '', 'nested/c': '' });
  git(join(root, 'nested'), 'init');

  const head = await snapshot(project, 'team', base, { live: true });
  expect((await changedFiles(project, base, head)).map(({ path }) => path)).toEqual(['b']);
  expect(git(join(root, 'nested'), 'rev-parse', '--git-dir')).toBe('.git');
});

test('tool output and ignored files never land, while source, tests and data do', async () => {
  const home = scratch();
  writeFiles(home, { 'git/ignore': '*.swp' });
  vi.stubEnv('HOME', home);
  vi.stubEnv('XDG_CONFIG_HOME', home);
  const repo = newRepo({ '.gitignore': '*.log', '.coverage': '', 'test/node_modules/x/a.js': '' });
  writeFiles(repo, { '.git/info/exclude': 'notes' });
  const toolOutput = [
    ...['a.log', 'a.swp', 'notes', '.coverage', '.coverage.host.1.x', 'coverage.xml'],
    ...['src/__pycache__/a.pyc', '.pytest_cache/v/x', 'a.egg-info/PKG', 'node_modules/x/a.js'],
    'target/classes/A.class',
  ];
  const work = [
    ...['.coveragerc', 'build/make.py', 'coverage/report.py', 'src/target/aim.py'],
    ...['test/data/coverage.xml', 'test/node_modules/x/a.js', 'test/node_modules/y/b.js'],
  ];

  const { paths } = await afterWork(repo, (root) =>
    writeFiles(root, filesNamed([...toolOutput, ...work])),
  );

  expect(paths).toEqual(work);
});

test('modes, links, and files that swap places with folders are all recorded', async () => {
  const repo = newRepo({ run: '', file: '', 'folder/a': '', 'linked/a': '' });
  const { changes } = await afterWork(repo, (root) => {
    chmodSync(join(root, 'run'), 0o755);
    for (const path of ['file', 'folder', 'linked']) rmSync(join(root, path), { recursive: true });
    writeFiles(root, { 'file/a': '', folder: '' });
    symlinkSync('file', join(root, 'linked'));
  });

  expect(changes.map(({ status, mode, path }) => `${status} ${mode} ${path}`)).toEqual([
    'deleted 100644 file',
    'added 100644 file/a',
    'added 100644 folder',
    'deleted 100644 folder/a',
    'added 120000 linked',
    'deleted 100644 linked/a',
    'modified 100755 run',
  ]);
});

test('odd file names are only ever names', async () => {
  const names = ['"quoted\\', '*', '--exec=x', '-c', ':(top)x', 'a b', 'new\nline', 'é'];
  const repo = newRepo(Object.fromEntries(names.map((name) => [name, 'old\n'])));
  const { project, base, head, paths } = await afterWork(repo, (root) =>
    writeFiles(root, filesNamed(names)),
  );

  expect(paths).toEqual(names);
  for (const name of names) {
    expect(await fileAt(project, head, name)).toBe('new\n');
    const diff = await diffText(project, base, head, { paths: [name] });
    expect(diff.match(/^\+new$/gm)).toHaveLength(1);
  }
  const mixed = await overlay(project, base, head, ['*', 'é']);
  expect(await changedFiles(project, base, mixed)).toMatchObject([{ path: '*' }, { path: 'é' }]);
});

test.runIf(process.platform === 'linux')('a name that is not UTF-8 keeps its bytes', async () => {
  const fileIn = (root: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.of(0xe9)]);
  const { head, open } = await afterWork(newRepo({ a: '' }), (root) =>
    writeFileSync(fileIn(root), 'latin'),
  );

  expect(readFileSync(fileIn(await open(head, 'other')), 'utf8')).toBe('latin');
});

test("the repo's line-ending rules apply to edits, and never make up a change", async () => {
  const repo = newRepo({ 'legacy.txt': 'a\r\n', 'run.bat': 'a\n' });
  writeFiles(repo, { '.gitattributes': '*.txt text\n*.bat text eol=crlf\n' });
  git(repo, 'add', '.gitattributes');
  git(repo, 'commit', '-m', 'attributes');

  const { project, head, paths } = await afterWork(repo, (root) => {
    utimesSync(join(root, 'legacy.txt'), 1, 1);
    writeFiles(root, { 'run.bat': `${readFileSync(join(root, 'run.bat'))}b\r\n` });
  });

  expect(paths).toEqual(['run.bat']);
  expect(await fileAt(project, head, 'run.bat')).toBe('a\nb\n');
});

test('thousands of changed files fit', async () => {
  const names = Array.from(
    { length: 3000 },
    (_, n) => `${'long/'.repeat(4)}${'x'.repeat(200)}${n}`,
  );
  const { project, base, head, paths } = await afterWork(newRepo({ a: '' }), (root) =>
    writeFiles(root, filesNamed(names)),
  );

  expect(paths).toHaveLength(3000);
  expect(await listFiles(project, await overlay(project, base, head, names))).toHaveLength(3001);
  expect((await diffText(project, base, head, { paths })).match(/^\+new$/gm)).toHaveLength(3000);
});

test('an overlay takes and deletes just the named files, the same way each time', async () => {
  const { project, base, change } = await cloned(newRepo({ a: '1', b: '1', c: '1' }));
  const head = await change({ a: '2', b: null, c: '2', d: '2' });
  const mixed = await overlay(project, base, head, ['a', 'b', 'absent']);

  const files = await Promise.all([...'abcd'].map((path) => fileAt(project, mixed, path)));
  expect(files).toEqual(['2', null, '1', null]);
  expect(await overlay(project, base, head, ['b', 'a'])).toBe(mixed);
  expect(await change({ '__pycache__/a.pyc': '' })).toBe(base);
  await expect(fileAt(project, 'f'.repeat(40), 'a')).rejects.toThrow('git rev-parse failed');
});

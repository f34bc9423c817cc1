import {
  chmodSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import {
  changedFiles,
  checkout,
  removeWorktrees,
  repoWarnings,
  SetupFailed,
  snapshot,
} from '../../../activities/git/index.js';
import { worktreeNamed } from '../../../activities/git/worktree.js';
import { statePaths } from '../../../state/paths.js';
import { commit, git, newRepo } from '../../support/repo.js';
import { newScope, scratch, writeFiles } from '../../support/scratch.js';
import { cloned, copiesOf } from './cloned.js';

const oneFile = copiesOf(() => cloned(newRepo({ a: '1' })));

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

test('a reset undoes all that was done but for ignored files, in two git calls', async () => {
  const { project, base, open } = await cloned(newRepo({ a: '1', b: '1', '.gitignore': 'cache' }));
  const root = await open();
  commit(root, { a: '2', b: null, c: 'committed', cache: 'kept' });
  writeFiles(root, { 'loose/d': '', 'nested/e': '', '.git/index.lock': '' });
  git(join(root, 'nested'), 'init');
  const calls = () => read(statePaths(project.stateDir).gitLog).split('\n').length;
  const before = calls();

  await open();

  expect(calls() - before).toBe(2);
  expect(readdirSync(root).sort()).toEqual(['.git', '.gitignore', 'a', 'b', 'cache']);
  expect(read(root, 'a')).toBe('1');
  expect(git(root, 'status', '--porcelain') + git(root, 'rev-parse', 'HEAD')).toBe(base);
});

test("nothing that was done to a worktree's .git survives a reset, or leads out of it", async () => {
  const { base, open } = await oneFile();
  const outside = join(scratch(), 'file');
  writeFileSync(outside, 'mine');
  const inPlaceOfHead = (link) => (root: string) => {
    rmSync(join(root, '.git', 'HEAD'));
    link(outside, join(root, '.git', 'HEAD'));
  };
  const edits = [
    (root: string) => git(root, 'config', 'user.name', 'planted'),
    (root: string) => writeFiles(root, { '.git/info/planted': '' }),
    (root: string) => writeFiles(root, { '.git/refs/heads/planted': base }),
    inPlaceOfHead(symlinkSync),
    inPlaceOfHead(linkSync),
    (root: string) => chmodSync(join(root, '.git'), 0o500),
    (root: string) => chmodSync(join(root, '.git', 'refs'), 0o600),
  ];
  const contents = (root: string) =>
    globSync('**', { cwd: join(root, '.git'), ignore: ['index'] })
      .sort()
      .map((path) => [path, read(root, '.git', path)]);

  const fresh = contents(await open());
  for (const edit of edits) {
    edit(await open());
    const root = await open();
    expect(contents(root)).toEqual(fresh);
    for (const folder of ['.git', '.git/refs'])
      expect(statSync(join(root, folder)).mode & 0o700, folder).toBe(0o700);
    expect(read(outside)).toBe('mine');
  }
});

test('a file hidden by an untracked .gitignore does not survive a reset', async () => {
  const { open } = await cloned(newRepo({ 'src/a': '1' }));
  writeFiles(await open(), { 'src/.gitignore': 'hidden', 'src/hidden': '' });

  expect(readdirSync(join(await open(), 'src'))).toEqual(['a']);
});

test('a stale lock, a lost record or a link in its place does not block a worktree', async () => {
  const { project, open } = await oneFile();
  const { root, records, ready } = worktreeNamed(project, 'team');
  const elsewhere = scratch();
  const faults = [
    () => writeFiles(records, { '.index.lock': '' }),
    () => writeFiles(records, { '.index': 'torn' }),
    () => rmSync(ready),
    () => {
      rmSync(root, { recursive: true });
      symlinkSync(elsewhere, root);
    },
  ];

  for (const fault of faults) {
    writeFiles(await open(), { a: 'half' });
    fault();
    expect(read(await open(), 'a')).toBe('1');
  }
  expect(readdirSync(elsewhere)).toEqual([]);
});

test('worktrees are made in parallel, share no stash, and are removed by folder', async () => {
  const { project, base, open } = await cloned(newRepo({ 'dir/a': '1' }));
  const names = ['iter-1/a', 'iter-1/b', 'iter-1/c', 'iter-10/a'];
  const [first = '', second = '', ...rest] = await Promise.all(names.map((n) => open(base, n)));
  writeFiles(first, { 'dir/a': '2' });
  git(first, 'stash');
  chmodSync(join(first, 'dir'), 0o500);
  expect(git(second, 'stash', 'list')).toBe('');

  await removeWorktrees(project, 'iter-1');

  expect([first, second, ...rest].map(existsSync)).toEqual([false, false, false, true]);
  await expect(removeWorktrees(project, '../clone.git')).rejects.toThrow('cannot name');
});

test('what copies and set-up bring stays through resets and out of snapshots', async () => {
  const repo = newRepo({ 'pkg/lock': 'old', 'pkg/.gitignore': '.env' });
  writeFiles(repo, { 'pkg/.env': 'secret', 'data [1]/big': 'rows', 'pkg/lock': 'uncommitted' });
  const { project, base, scope } = await cloned(join(repo, 'pkg'), {
    copy_files: ['.env', 'data [1]', 'lock'],
    setup_command: 'mkdir -p gen && cat .env >> gen/out && echo new > lock',
  });
  await checkout(project, 'team', base, scope);
  const { root, cwd } = await checkout(project, 'team', base, scope);
  expect([read(cwd, 'gen/out'), read(root, 'data [1]/big'), read(cwd, 'lock')]).toEqual([
    'secret',
    'rows',
    'old',
  ]);

  writeFiles(cwd, { '.gitignore': '!.env\n!out', 'gen/written': 'by hand' });
  const changes = await changedFiles(project, base, await snapshot(project, 'team', base));

  expect(changes.map(({ path }) => path)).toEqual(['pkg/.gitignore', 'pkg/gen/written']);
});

test('a failed set-up says why, and is run again the next time', async () => {
  const compiler = join(scratch(), 'compiler');
  const { open } = await oneFile({
    setup_command: `cp ${compiler} built || { echo no compiler; exit 3; }`,
  });

  const failure = await open().catch((error) => error);
  expect(failure).toBeInstanceOf(SetupFailed);
  expect(failure.message).toMatch(/status 3.*no compiler/s);

  writeFiles('/', { [compiler]: 'yes' });
  expect(read(await open(), 'built')).toBe('yes');
});

test('an aborted checkout throws the reason', async () => {
  const { project, base } = await oneFile();
  const reason = new Error('stopped');

  await expect(checkout(project, 'team', base, newScope(AbortSignal.abort(reason)))).rejects.toBe(
    reason,
  );
});

test('warnings name what a worktree will lack, until it is brought in', async () => {
  const repo = newRepo({ 'pkg/a.py': '', '.gitignore': '.env\n*.so\n.venv' });
  writeFiles(repo, { '.env': '', 'pkg/fast.so': '', '.venv/lib/other.so': '' });
  const { project, base } = await cloned(repo, { copy_files: ['absent', '..'] });

  expect(await repoWarnings(project, base)).toEqual([
    expect.stringContaining('copy_files names absent'),
    expect.stringContaining('copy_files names ..'),
    expect.stringContaining('the ignored .env;'),
    expect.stringContaining('the compiled pkg/fast.so;'),
  ]);
  project.settings.copy_files = ['.env', 'pkg/fast.so'];
  expect(await repoWarnings(project, base)).toEqual([]);
});

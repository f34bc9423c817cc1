import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inspectTarget, resolveInTarget } from '../../../activities/git/index.js';
import { commit, git, newRepo } from '../../support/repo.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { cloned } from './cloned.js';

test('a package in a subfolder is told from its repo, and uncommitted work is noticed', async () => {
  const repo = newRepo({ 'my pkg/a': '1' }, 'my repo');
  const head = git(repo, 'rev-parse', 'HEAD');
  const target = { root: repo, subfolder: 'my pkg' };
  const inspect = () => inspectTarget(join(repo, 'my pkg'));
  expect(await inspect()).toEqual({ target, head, branch: 'main', dirty: false });

  git(repo, 'checkout', '--detach');
  writeFiles(repo, { 'my pkg/a': '2' });
  expect(await inspect()).toEqual({ target, head, branch: null, dirty: true });
});

test('what is not a usable checkout is bad input that names the cause', async () => {
  const folder = scratch();
  const repo = newRepo({ a: '1' });
  mkdirSync(join(repo, 'loose'));
  const refused = (path: string, cause: string) =>
    expect(inspectTarget(path)).rejects.toMatchObject({
      name: 'BadInput',
      message: expect.stringContaining(cause),
    });

  await refused(join(repo, 'a'), 'is not a folder');
  await refused(join(repo, 'loose'), 'is not committed');
  await refused(join(repo, '.git'), 'must be run in a work tree');
  await refused(folder, 'is not a git repo');
  git(folder, 'init');
  await refused(folder, 'has no commits');
});

test('a revision resolves to its commit, and anything else is bad input', async () => {
  const repo = newRepo({ a: '1' });
  git(repo, 'tag', '-a', '-m', 'first', 'v1');
  const { project, base } = await cloned(repo);
  commit(repo, { a: '2' });

  for (const rev of ['v1', 'HEAD~1', ':/base']) {
    expect(await resolveInTarget(project, rev)).toBe(base);
  }
  for (const rev of ['nope', '--all', 'HEAD:a', 'v1..HEAD', '^v1', '', 'f'.repeat(40)]) {
    await expect(resolveInTarget(project, rev)).rejects.toThrow('names no commit');
  }
});

import { expect, test } from 'vitest';
import { changedFiles, fileAt, gitIn, listFiles, rebase } from '../../../activities/git/index.js';
import { newRepo } from '../../support/repo.js';
import { cloned, copiesOf } from './cloned.js';

const TEXT = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

const withText = copiesOf(() => cloned(newRepo({ a: TEXT, 'dir/b': 'b\n' })));

async function rebased(ours: Record<string, string | null>, theirs: Record<string, string | null>) {
  const { project, base, scope, change } = await withText();
  const onto = await change(ours);
  const head = await change(theirs);
  const result = await rebase(project, { base, head, onto }, scope);
  const again = await rebase(project, { base, head, onto }, scope);
  expect(again).toEqual(result);
  return { project, onto, result, commit: 'commit' in result ? result.commit : onto };
}

test('edits to different lines of a file are merged into one commit on the new base', async () => {
  const { project, onto, result, commit } = await rebased(
    { a: TEXT.replace('one', 'ONE') },
    { a: TEXT.replace('seven', 'SEVEN'), c: 'new\n' },
  );

  expect(result.kind).toBe('clean');
  expect(await fileAt(project, commit, 'a')).toMatch(/^ONE.*SEVEN\n$/s);
  expect(await listFiles(project, commit)).toEqual(['a', 'c', 'dir/b']);
  expect(await gitIn(project).line(['rev-parse', `${commit}^@`])).toBe(onto);
});

test('an edit follows a file that was renamed meanwhile', async () => {
  const { project, onto, commit } = await rebased({ a: null, z: TEXT }, { a: `${TEXT}eight\n` });

  expect(await changedFiles(project, onto, commit)).toMatchObject([{ path: 'z' }]);
});

test('a change that has landed already is empty', async () => {
  const { result } = await rebased({ a: 'same\n', c: 'more\n' }, { a: 'same\n' });

  expect(result).toEqual({ kind: 'empty' });
});

test('a conflict names its files, and its commit holds the markers and the rest', async () => {
  const { project, result, commit } = await rebased({ a: 'ours\n' }, { a: 'theirs\n', c: 'new\n' });

  expect(result).toMatchObject({ kind: 'conflict', files: ['a'] });
  expect(await fileAt(project, commit, 'a')).toBe(
    '<<<<<<< integration\nours\n=======\ntheirs\n>>>>>>> change\n',
  );
  expect(await listFiles(project, commit)).toEqual(['a', 'c', 'dir/b']);
});

test.each([
  ['an edit of a deleted file', { a: null }, { a: 'edited\n' }, 'a'],
  ['the deletion of an edited file', { a: 'edited\n' }, { a: null }, 'a'],
  ['a file where a folder has come', { 'x/y': 'y\n' }, { x: 'x\n' }, 'x/y'],
  ['two versions of a binary file', { bin: '\0ours' }, { bin: '\0theirs' }, 'bin'],
])('%s is a conflict that loses no file', async (_name, ours, theirs, kept) => {
  const { project, result, commit } = await rebased(ours, theirs);

  expect(result.kind).toBe('conflict');
  expect(await listFiles(project, commit)).toEqual(expect.arrayContaining([kept, 'dir/b']));
});

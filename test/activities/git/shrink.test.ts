import { cpSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import {
  advance,
  diffText,
  ensureClone,
  keepRef,
  publish,
  restoreHistory,
  shrinkClone,
} from '../../../activities/git/index.js';
import { statePaths } from '../../../state/paths.js';
import { treeSize } from '../../../system/tree-size.js';
import { OLD_FILE_BYTES, withLongHistory } from '../../support/long-history.js';
import { needs } from '../../support/needs.js';
import { commit, git, newRepo } from '../../support/repo.js';
import { scratch } from '../../support/scratch.js';
import { cloned, copiesOf } from './cloned.js';

// Every step of the shrinking ends with a sync, so that is where it is cut short.
const syncs = vi.hoisted(() => ({ left: Number.POSITIVE_INFINITY }));
vi.mock('../../../system/sync.js', async (original) => {
  const real = await original<typeof import('../../../system/sync.js')>();
  const counted = (sync: (path: string) => Promise<void>) => async (path: string) => {
    if (syncs.left-- <= 0) throw new Error('killed');
    await sync(path);
  };
  return { ...real, syncPath: counted(real.syncPath), syncTree: counted(real.syncTree) };
});

const SMALL = OLD_FILE_BYTES / 10;

/** A clone in which one change has landed. */
async function landedOn(repo: string) {
  const made = await cloned(repo);
  const head = await made.change({ a: 'landed' });
  await advance(made.project, { from: null, to: head });
  return { ...made, head };
}

const landed = copiesOf(() => landedOn(withLongHistory(newRepo({ a: '1' }))));

const shrunk = copiesOf(async () => {
  const made = await landed();
  await shrinkClone(made.project);
  return made;
});

function forgetUnreachable(repo: string) {
  git(repo, 'reflog', 'expire', '--expire=now', '--all');
  git(repo, 'gc', '--quiet', '--prune=now');
}

test('a shrunk clone is small and valid, and has the work without the target', async () => {
  const { project, repo, clone, base, head, open } = await shrunk();

  rmSync(repo, { recursive: true });

  expect(treeSize(clone)).toBeLessThan(SMALL);
  git(clone, 'fsck');
  expect(await diffText(project, base, head)).toContain('+landed');
  expect(readFileSync(join(await open(head, 'new'), 'notes.txt'), 'utf8')).toBe('3');
});

test('a commit that no ref names keeps a file that only the old history had', async () => {
  const { project, clone, change } = await landed();
  const draft = await change({ 'notes.txt': 'the first notes' });

  await shrinkClone(project);

  expect(git(clone, 'show', `${draft}:notes.txt`)).toBe('the first notes');
});

test('a plain fetch gets the work after the user has rewritten and pruned its base', async () => {
  const { project, repo, clone, head, change } = await landed();
  await keepRef(project, 'team/last', await change({ a: 'refused' }));
  await shrinkClone(project);
  git(repo, 'reset', '--soft', 'HEAD~2');
  commit(repo, {}, 'squashed');
  forgetUnreachable(repo);

  git(repo, 'fetch', clone, 'integration:result', 'refs/cih/team/last:last');

  expect(git(repo, 'rev-parse', 'result')).toBe(head);
  expect(git(repo, 'show', 'last:a')).toBe('refused');
  expect(git(repo, 'rev-parse', '--is-shallow-repository')).toBe('false');
  git(repo, 'fsck');
});

test('a repo that shares no history gets the work with --update-shallow', async () => {
  const { clone, head } = await shrunk();
  const other = newRepo({ other: '' });

  git(other, 'fetch', '--update-shallow', clone, 'integration:result');

  expect(git(other, 'rev-parse', 'result')).toBe(head);
});

test('the history and the tags come back, though the user has deleted the tag', async () => {
  const { project, repo, clone, base, open } = await shrunk();
  git(repo, 'tag', '-d', 'v1');
  forgetUnreachable(repo);

  expect(await restoreHistory(project)).toEqual([]);

  expect(git(await open(base), 'describe')).toMatch(/^v1-4-/);
  expect(git(clone, 'rev-parse', '--is-shallow-repository')).toBe('false');
  git(clone, 'fsck');
});

test('while the target is away a note names what is missing, and it comes back later', async () => {
  const { project, repo, clone } = await shrunk();

  renameSync(repo, `${repo}.away`);
  expect(await restoreHistory(project)).toEqual([
    expect.stringContaining(`older commits and its tags could not be copied back from ${repo}`),
  ]);
  await shrinkClone(project);
  renameSync(`${repo}.away`, repo);

  expect(await restoreHistory(project)).toEqual([]);
  expect(git(clone, 'describe', 'integration')).toMatch(/^v1-5-/);
});

test('history that the target no longer has is not dropped', async () => {
  const { project, repo, clone } = await landed();
  renameSync(repo, `${repo}.away`);

  await expect(shrinkClone(project)).rejects.toThrow('the clone keeps its copy');

  expect(git(clone, 'cat-file', '-s', 'v1:old.dat')).toBe(`${OLD_FILE_BYTES}`);
});

test('a kill at any step of shrinking or restoring leaves a valid clone, and a repeat finishes', async () => {
  for (let steps = 0, killed = true; killed; steps++) {
    const { project: copy, clone, head } = await landed();
    const cutShort = async (work: () => Promise<unknown>) => {
      syncs.left = steps;
      await work().catch((error) => {
        if (syncs.left >= 0) throw error;
      });
      const wasCut = syncs.left < 0;
      syncs.left = Number.POSITIVE_INFINITY;
      git(clone, 'fsck', '--connectivity-only');
      await work();
      return wasCut;
    };

    killed = await cutShort(() => shrinkClone(copy));
    expect(treeSize(clone)).toBeLessThan(SMALL);
    killed = (await cutShort(() => restoreHistory(copy))) || killed;
    expect(git(clone, 'describe', head)).toMatch(/^v1-5-/);
  }
});

test('an old pack that a kill left without its index is removed by the repeat', async () => {
  const { project, clone } = await landed();
  const [packs, saved] = [join(clone, 'objects', 'pack'), scratch()];
  cpSync(packs, saved, { recursive: true });
  await shrinkClone(project);
  for (const name of readdirSync(saved).filter((each) => each.endsWith('.pack'))) {
    cpSync(join(saved, name), join(packs, name));
  }

  await shrinkClone(project);

  expect(treeSize(clone)).toBeLessThan(SMALL);
  git(clone, 'fsck');
});

test('a ticket can follow the checkout to a later commit in a shrunk clone', async () => {
  const { project, repo, clone, scope } = await shrunk();
  const later = commit(repo, { a: 'later' });

  await ensureClone(project, [later], scope);
  await shrinkClone(project);
  await restoreHistory(project);

  expect(git(clone, 'describe', later)).toMatch(/^v1-5-/);
  git(clone, 'fsck');
});

test.for([
  ['shallow', ['--depth=5']],
  ['partial', ['--filter=blob:none']],
])('a %s target gets its history back and takes the branch', async ([, flags]) => {
  const { repo: origin } = await landed();
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const repo = join(scratch(), 'repo');
  git(origin, 'clone', ...flags, `file://${origin}`, repo);
  // A partial clone downloads this file, and still lacks the other old ones.
  git(repo, 'cat-file', '-s', 'HEAD~4:old.dat');
  const { project, clone, base, head } = await landedOn(repo);

  await shrinkClone(project);
  expect(treeSize(clone)).toBeLessThan(SMALL);
  expect(await publish(project, { branch: 'out', commit: head })).toEqual({ kind: 'published' });
  expect(await restoreHistory(project)).toEqual([]);

  expect(git(clone, 'rev-list', base)).toBe(git(repo, 'rev-list', base));
});

test('a submodule keeps its files and loses its history', async () => {
  const repo = newRepo({ a: '1' });
  const { repo: inner } = await landed();
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', `file://${inner}`, 'lib');
  commit(repo, {});
  const { project, clone, head, open } = await landedOn(repo);

  await shrinkClone(project);
  expect(await restoreHistory(project)).toEqual([]);

  expect(treeSize(clone)).toBeLessThan(SMALL);
  expect(readFileSync(join(await open(head, 'new'), 'lib/notes.txt'), 'utf8')).toBe('3');
  git(clone, 'fsck');
});

test.runIf(needs('git-lfs'))(
  "LFS content takes no space, and outlives the user's copy",
  async () => {
    const repo = newRepo({ '.gitattributes': '*.bin filter=lfs -text\n' });
    git(repo, 'lfs', 'install', '--local');
    const content = 'x'.repeat(2 * SMALL);
    commit(repo, { 'large.bin': content });
    const { project, open } = await cloned(repo);
    expect(treeSize(statePaths(project.stateDir).clone)).toBeLessThan(SMALL);

    rmSync(repo, { recursive: true });

    expect(readFileSync(join(await open(), 'large.bin'), 'utf8')).toHaveLength(content.length);
  },
);

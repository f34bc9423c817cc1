import { join } from 'node:path';
import { foldersAbove } from '../../rules/gate/paths.js';
import type { Project } from '../../schemas/project.js';
import { entryAt, readStored } from '../../system/files.js';
import { commitIfChanged } from './commits.js';
import { removeTree, withScratch } from './folders.js';
import { decoded, type Git, gitIn } from './git.js';
import { oversized } from './oversized.js';
import type { Provided } from './provide.js';
import { fileSizes, type RawChange, rawChanges } from './read.js';
import { removeSpecialFiles, specialFiles } from './special-files.js';
import { stage } from './stage.js';
import { suiteOutputFilter } from './suite-output.js';
import { isRewrittenByTools, toolCacheRoot } from './tool-caches.js';
import { copyIndex, worktreeNamed } from './worktree.js';

async function withoutToolCaches(git: Git, paths: string[]): Promise<string[]> {
  const mayBeSource = (path: string): boolean => !!toolCacheRoot(path) && !isRewrittenByTools(path);
  // A folder such as node_modules is the repo's own where it has files committed in it.
  const tracked = paths.some(mayBeSource) ? await git.list(['ls-files', '-z']) : [];
  const own = new Set(tracked.map(toolCacheRoot));
  return paths.filter(
    (path) => !toolCacheRoot(path) || (mayBeSource(path) && own.has(toolCacheRoot(path))),
  );
}

async function newFiles(
  git: Git,
  root: string,
  provided: Set<string>,
  live: boolean,
): Promise<string[]> {
  const others = await git.list(['ls-files', '-z', '--others', '--exclude-standard']);
  const isProvided = (path: string): boolean =>
    [...foldersAbove(path), path].some((each) => provided.has(each));
  const paths = await withoutToolCaches(
    git,
    others.filter((path) => !isProvided(decoded(path))),
  );

  // Git lists a nested repo as a folder. Its files are the work; its history is not.
  const nested = paths.filter((path) => path.endsWith('/'));
  if (live || nested.length === 0) return paths.filter((path) => !nested.includes(path));
  for (const path of nested) await removeTree(join(root, decoded(path), '.git'));
  return newFiles(git, root, provided, live);
}

/**
 * A file committed against its attributes, such as CRLF under `text`, would change by being staged.
 * One that still holds the exact bytes of its blob is left alone.
 */
async function unchangedBytes(git: Git, changes: RawChange[]): Promise<Set<RawChange>> {
  const plain = changes.filter(({ mode, oldMode }) => mode === oldMode && mode.startsWith('100'));
  if (plain.length === 0) return new Set();

  const quoted = plain.map(({ path }) => path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n'));
  const hashes = await git.line(['hash-object', '--no-filters', '--stdin-paths'], {
    input: quoted.map((path) => `"${path}"\n`).join(''),
  });
  const raw = hashes.split('\n');
  return new Set(plain.filter(({ before }, index) => before === raw[index]));
}

interface SnapshotOptions {
  /** Its agent is still running and could swap a folder for a link, so nothing is removed. */
  live?: boolean;
  /** Called with the files that were left out, as they would make the change too large. */
  onOversized?(paths: string[]): void;
}

/** A live worktree holds a file that git must not open. */
export class SpecialFileFound extends Error {}

/** One commit on `base` of the worktree, without ignored files, tool caches, and what set-up or the suite wrote. */
export async function snapshot(
  project: Project,
  name: string,
  base: string,
  { live = false, onOversized }: SnapshotOptions = {},
): Promise<string> {
  const { root, index, ready } = worktreeNamed(project, name);
  const provided = await readStored<Provided>(ready);
  if (!provided) throw new Error(`worktree ${name} is not checked out`);
  if (!(await entryAt(root))?.isDirectory()) return base;
  const { visible = [], ignored = [] } = provided['/'] ?? {};

  const [special] = live ? await specialFiles(root) : [];
  if (special) throw new SpecialFileFound(`${decoded(special)} is a pipe or a device; remove it`);
  if (!live) await removeSpecialFiles(root);

  return withScratch(project, async (folder) => {
    const draft = join(folder, 'index');
    await copyIndex(index, draft);
    const git = gitIn(project, root, { env: { GIT_INDEX_FILE: draft }, encoding: 'latin1' });

    const changes = rawChanges(await git.list(['diff-files', '-z', '--ignore-submodules=all']));
    const withoutOutput = await suiteOutputFilter(project, git, base);
    const removed = await withoutOutput(
      changes.filter(({ status }) => status === 'deleted').map(({ path }) => path),
    );
    await stage(git, { removed });

    const edits = changes.filter(
      (each) => each.status !== 'deleted' && !isRewrittenByTools(each.path),
    );
    const same = await unchangedBytes(git, edits);
    const edited = edits.filter((each) => !same.has(each)).map(({ path }) => path);
    const added = await newFiles(git, root, new Set([...visible, ...ignored]), live);
    const written = await withoutOutput([...edited, ...added]);

    const leftOut = new Set(
      await oversized(git, root, { removed, written }, () => fileSizes(project, base)),
    );
    if (leftOut.size > 0) onOversized?.([...leftOut].map(decoded));
    await stage(git, { written: written.filter((path) => !leftOut.has(path)) });

    return commitIfChanged(project, await git.line(['write-tree']), base, 'Snapshot');
  });
}

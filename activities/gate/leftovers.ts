import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isUnder } from '../../rules/gate/outcomes.js';
import type { Project } from '../../schemas/project.js';
import { readStored, store } from '../../system/files.js';
import type { Sweep } from '../git/checkout.js';
import { removeTree } from '../git/folders.js';
import { gitIn } from '../git/index.js';
import { worktreeNamed } from '../git/worktree.js';

/** A test command may install these on its first run, and they are slow to make again. */
const ENVIRONMENT = /(^|\/)(\.venv|venv|\.tox|\.nox|\.pixi|node_modules|\.yarn|\.gradle)$/;

/** Maven's folder has the same name, and goes stale. */
const isCargosBuild = (path: string): boolean =>
  path.endsWith('/target') && existsSync(join(path, '..', 'Cargo.toml'));

/** Removes the ignored files that earlier runs wrote, so that no run affects another. */
export async function removeLeftovers(project: Project, name: string): ReturnType<Sweep> {
  const { root, index, records } = worktreeNamed(project, name);
  const git = gitIn(project, root, { env: { GIT_INDEX_FILE: index } });
  const listed = await git.list(['ls-files', '-z', '--others', '--directory']);
  const untracked = listed.map((path) => path.replace(/\/$/, ''));

  const record = join(records, '.untracked-at-first');
  const provided = await readStored<string[]>(record);
  if (!provided) {
    await store(record, untracked);
    return 'some left';
  }

  const known = new Set(provided);
  const stays = (path: string): boolean =>
    known.has(path) ||
    ENVIRONMENT.test(path) ||
    isCargosBuild(join(root, path)) ||
    isUnder(project.target.subfolder, path) ||
    provided.some((kept) => isUnder(path, kept) || isUnder(kept, path));
  const stale = untracked.filter((path) => !stays(path));
  for (const path of stale) await removeTree(join(root, path));

  // A name that is not UTF-8 was misread, so only git can remove it.
  const allGone = stale.length === untracked.length && !stale.join().includes('\ufffd');
  return allGone ? 'nothing left' : 'some left';
}

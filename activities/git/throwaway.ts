import { lstatSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { readDisposable, store } from '../../system/files.js';
import { sha256 } from '../../system/sha256.js';
import type { Scope } from '../process/scope.js';
import { checkout } from './checkout.js';
import { under } from './folders.js';
import { gitIn } from './git.js';
import { isPackageCache } from './node-modules.js';
import { isRewrittenByTools } from './tool-caches.js';
import { removeWorktrees, worktreeNamed } from './worktree.js';

/** Changes when any file that git does not track is added, removed or written, but for tools' caches. */
async function untrackedDigest(project: Project, name: string): Promise<string> {
  const { root, index } = worktreeNamed(project, name);
  const git = gitIn(project, root, { env: { GIT_INDEX_FILE: index }, encoding: 'latin1' });
  const stamps = (await git.list(['ls-files', '-z', '--others']))
    .filter((path) => !isRewrittenByTools(path) && !isPackageCache(path))
    .map((path) => [path, lstatSync(under(root, path), { throwIfNoEntry: false })?.ctimeMs]);
  return sha256(JSON.stringify(stamps));
}

/**
 * As `checkout`, for a worktree in which some users' edits must be thrown away. A checkout keeps ignored files,
 * so the worktree is made anew if the last user was `throwaway` and has altered those.
 */
export async function sharedCheckout(
  project: Project,
  {
    name,
    commit,
    throwaway,
    installs,
  }: { name: string; commit: string; throwaway: boolean; installs?: string[] },
  scope: Scope,
): ReturnType<typeof checkout> {
  const record = join(worktreeNamed(project, name).records, '.before-throwaway');
  const folders = await checkout(project, name, commit, scope, { installs });

  const before = await readDisposable<string>(record);
  const isIntact = before !== null && before === (await untrackedDigest(project, name));
  if (before !== null && !isIntact) {
    await removeWorktrees(project, name);
    await checkout(project, name, commit, scope, { installs });
  }
  if (!throwaway) await rm(record, { force: true });
  else if (!isIntact) await store(record, await untrackedDigest(project, name));
  return folders;
}

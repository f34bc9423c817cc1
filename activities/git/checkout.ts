import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { entryAt, readDisposable, store } from '../../system/files.js';
import type { Scope } from '../process/scope.js';
import { GitFailed } from './failures.js';
import { type Git, gitIn } from './git.js';
import { copyNodeModules } from './node-modules.js';
import { copyFiles, type Provided, runSetup, untrackedIn } from './provide.js';
import { renewScratchRepo } from './scratch-repo.js';
import { removeSpecialFiles } from './special-files.js';
import { submodulesOf } from './submodules.js';
import { removeWorktrees, type Worktree, worktreeNamed } from './worktree.js';
import { mayBeIncomplete, recordOwner } from './worktree-owner.js';

/** Git 2.32 and later check files out in parallel. Several teams do so at once, hence the cap. */
const WRITERS = `checkout.workers=${Math.min(4, availableParallelism())}`;

/** The worktree itself, or a submodule in it. */
interface Part {
  /** Empty for the worktree itself. */
  path: string;
  git: Git;
}

/** The caller's own removal of untracked files. If it leaves none, `git clean` is skipped. */
export type Sweep = () => Promise<'nothing left' | 'some left'>;

export interface CheckoutOptions {
  sweep?: Sweep;
  /** Folders whose node_modules replace the user's. A worktree that has others is made anew. */
  installs?: string[];
}

const installsFile = ({ records }: Worktree): string => join(records, '.installs');
const absentFile = ({ records }: Worktree): string => join(records, '.not-installed');

async function writeTracked(
  project: Project,
  worktree: Worktree,
  commit: string,
  { signal }: Scope,
): Promise<Part[]> {
  const write = async (path: string, at: string, index: string): Promise<Part> => {
    const root = join(worktree.root, path);
    const git = gitIn(project, root, { env: { GIT_INDEX_FILE: index }, signal });
    await git.run(['read-tree', '--reset', '-u', at], { settings: [WRITERS] });
    await renewScratchRepo(project, { root, index, isSubmodule: path !== '' }, at);
    return { path, git };
  };

  const parts = [await write('', commit, worktree.index)];
  if (!(await entryAt(join(worktree.root, '.gitmodules')))) return parts;

  for (const submodule of await submodulesOf(project, commit)) {
    if (!submodule.imported) continue;
    const index = `${worktree.index}-${createHash('sha1').update(submodule.path).digest('hex')}`;
    parts.push(await write(submodule.path, submodule.commit, index));
  }
  return parts;
}

async function removeUntracked(git: Git, kept: string[]): Promise<void> {
  const patterns = kept.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  // An untracked .gitignore protects the files that it names until it is removed itself.
  let removed: string;
  do removed = await git.run(['clean', '-ffd', ...patterns]);
  while (removed.includes('.gitignore'));
}

async function create(
  project: Project,
  name: string,
  commit: string,
  scope: Scope,
  { installs = [] }: CheckoutOptions,
): Promise<void> {
  const worktree = worktreeNamed(project, name);
  await removeWorktrees(project, name);
  await recordOwner(worktree);
  await mkdir(worktree.cwd, { recursive: true });
  const parts = await writeTracked(project, worktree, commit, scope);

  await copyFiles(project, worktree);
  const { copied, absent } = await copyNodeModules(project, worktree, installs, scope);
  if (absent.length > 0) await store(absentFile(worktree), absent);
  if (installs.length > 0) await store(installsFile(worktree), installs);
  await runSetup(project, worktree, scope);

  const provided: Provided = {};
  const { copy_files, setup_command } = project.settings;
  if (copied || copy_files.length > 0 || setup_command !== null) {
    await removeSpecialFiles(worktree.root);
    // Set-up may have rewritten tracked files, such as a lock file.
    await writeTracked(project, worktree, commit, scope);
    for (const { path, git } of parts) provided[`/${path}`] = await untrackedIn(git);
  }
  await store(worktree.ready, provided);
}

/** False if the worktree is missing, incomplete, lacks packages that the user now has, or cannot be reset. */
async function reset(
  project: Project,
  name: string,
  commit: string,
  scope: Scope,
  { sweep, installs = [] }: CheckoutOptions,
): Promise<boolean> {
  const worktree = worktreeNamed(project, name);
  const provided = await readDisposable<Provided>(worktree.ready);
  if (!provided || !(await entryAt(worktree.root))?.isDirectory()) return false;
  if (await mayBeIncomplete(worktree)) return false;
  const held = await readDisposable<string[]>(installsFile(worktree));
  if (String(held ?? []) !== String(installs)) return false;
  for (const path of (await readDisposable<string[]>(absentFile(worktree))) ?? [])
    if (await entryAt(join(project.target.root, path))) return false;
  await recordOwner(worktree);
  await removeSpecialFiles(worktree.root);

  try {
    const parts = await writeTracked(project, worktree, commit, scope);
    const isClean = (await sweep?.()) === 'nothing left' && parts.length === 1;
    for (const { path, git } of isClean ? [] : parts) {
      await removeUntracked(git, provided[`/${path}`]?.visible ?? []);
    }
    await mkdir(worktree.cwd, { recursive: true });
    return true;
  } catch (error) {
    if (error instanceof GitFailed && !error.code) return false;
    throw error;
  }
}

/** A worktree that holds exactly this commit, plus ignored files and what set-up put there. */
export async function checkout(
  project: Project,
  name: string,
  commit: string,
  scope: Scope,
  options: CheckoutOptions = {},
): Promise<{ root: string; cwd: string }> {
  if (!(await reset(project, name, commit, scope, options))) {
    await create(project, name, commit, scope, options);
    await options.sweep?.();
  }
  const { root, cwd } = worktreeNamed(project, name);
  return { root, cwd };
}

import { liftWarnings } from '../../rules/gate/forbidden.js';
import { listSome } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import { targetGit } from './git.js';
import { hasGitLfs, holdsLfsObject, lfsFiles } from './lfs.js';
import { locateCopy } from './provide.js';
import { listFiles } from './read.js';
import { submodulesOf } from './submodules.js';
import { toolCacheRoot } from './tool-caches.js';

const ENV_FILE = /(^|\/)\.env(\.test|\.local|\.test\.local)?$/;
const EXTENSION = /\.(so|pyd|dylib|node)$/;
const MAX_LISTED = 3;

async function copyWarnings(project: Project): Promise<string[]> {
  const { copy_files, setup_command } = project.settings;
  const { root, subfolder } = project.target;
  const warnings: string[] = [];
  const copied: string[] = [];
  for (const entry of copy_files) {
    const path = await locateCopy(project, entry);
    if (path !== null) copied.push(path);
    else warnings.push(`copy_files names ${entry}, which is not a file or folder in ${root}`);
  }

  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const left = (await targetGit(project).list(args))
    .filter((path) => toolCacheRoot(path) === null)
    .filter((path) => !path.includes('/') || path.startsWith(subfolder))
    .filter((path) => !copied.some((copy) => `${path}/`.startsWith(`${copy}/`)));

  const envFiles = left.filter((path) => ENV_FILE.test(path));
  if (envFiles.length > 0) {
    warnings.push(
      `worktrees will lack the ignored ${listSome(envFiles, MAX_LISTED)}; if tests need it, name it in copy_files`,
    );
  }
  const extensions = left.filter((path) => EXTENSION.test(path));
  if (extensions.length > 0 && setup_command === null) {
    warnings.push(
      `worktrees will lack the compiled ${listSome(extensions, MAX_LISTED)}; build it with setup_command, or name it in copy_files`,
    );
  }
  return warnings;
}

async function submoduleWarnings(project: Project, commit: string): Promise<string[]> {
  const submodules = await submodulesOf(project, commit);
  const missing = submodules.filter(({ imported }) => !imported).map(({ path }) => path);
  if (missing.length === 0) return [];
  return [
    `worktrees will lack the submodule ${listSome(missing, MAX_LISTED)}; ` +
      'run "git submodule update --init --recursive" in the target, then start a new run',
  ];
}

async function lfsWarnings(project: Project, commit: string): Promise<string[]> {
  const installed = await hasGitLfs();
  const missing: string[] = [];
  for (const { path, oid } of await lfsFiles(project, commit)) {
    if (!installed || !(await holdsLfsObject(project, oid))) missing.push(path);
  }
  if (missing.length === 0) return [];
  return [
    `worktrees will hold only an LFS pointer for ${listSome(missing, MAX_LISTED)}; ` +
      `${installed ? '' : 'install git-lfs, '}run "git lfs pull" in the target, then start a new run`,
  ];
}

/** What the user's checkout has, or should have, that a worktree of this commit will not; and idle settings. */
export async function repoWarnings(project: Project, commit: string): Promise<string[]> {
  const { settings, target } = project;
  const files = await listFiles(project, commit);
  return [
    ...liftWarnings(files, settings.forbidden_paths, target.subfolder),
    ...(await submoduleWarnings(project, commit)),
    ...(await lfsWarnings(project, commit)),
    ...(await copyWarnings(project)),
  ];
}

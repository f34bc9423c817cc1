import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { entryAt, listIfPresent, store } from '../../system/files.js';
import { removeTree } from '../git/folders.js';
import { targetGit } from '../git/git.js';
import { removeWorktrees } from '../git/worktree.js';
import { childEnvironment } from '../process/environment.js';
import { runTool } from '../process/run.js';
import type { Scope } from '../process/scope.js';

/** Whether anything in the user's `node_modules` folders has changed since the file was written, if ever. */
async function installedSince(project: Project, file: string, scope: Scope): Promise<boolean> {
  const { root } = project.target;
  const manifests = await targetGit(project).list([
    'ls-files',
    '-z',
    '--',
    ':(glob)**/package.json',
  ]);
  const folders = await Promise.all(
    manifests.map((path) => realpath(join(root, dirname(path), 'node_modules')).catch(() => [])),
  );
  if (folders.flat().length === 0) return false;
  if (!(await entryAt(file))) return true;

  const argv = ['find', ...folders.flat(), '-cnewer', file, '-print', '-quit'];
  const limits = { timeoutSeconds: 600, tailBytes: 1000 };
  const { stdout } = await runTool({ argv, cwd: root, env: childEnvironment(), ...limits }, scope);
  return stdout !== '';
}

/**
 * Worktrees hold copies of the user's packages, who may repair those while the ticket waits. Then
 * the worktrees are removed, with the results cached from them. A ticket runs one thing at a time.
 */
export async function followPackages(project: Project, scope: Scope): Promise<void> {
  const { cache, worktrees } = statePaths(project.stateDir);
  const stamp = join(cache, 'packages-copied');
  if (!(await installedSince(project, stamp, scope))) return;

  for (const name of await listIfPresent(worktrees)) await removeWorktrees(project, name);
  await removeTree(join(cache, 'gate'));
  await store(stamp, null);
}

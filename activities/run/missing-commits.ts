import { join } from 'node:path';
import { count } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { entryAt } from '../../system/files.js';
import { Git } from '../git/git.js';
import { linesOf } from '../git/import.js';
import { isLfsExported } from '../git/lfs.js';
import { DIFF_TREE, rawChanges } from '../git/read.js';
import { commonDirOf } from '../git/target.js';

/** Not logged, so that inspecting a run writes nothing and works on a full disk. */
export function cloneGit({ stateDir }: Project): Git {
  const { clone } = statePaths(stateDir);
  return new Git('private', clone, null, { env: { GIT_DIR: clone } });
}

/** A cherry-pick or a squash leaves another commit, but the same files. */
async function hasFilesOf(project: Project, range: string[], held: Set<string>): Promise<boolean> {
  const changes = rawChanges(await cloneGit(project).list([...DIFF_TREE, '-z', ...range]));
  const written = changes.filter(({ status }) => status !== 'deleted');
  return written.length > 0 && written.every(({ after }) => held.has(after));
}

/** What the target lacks of these commits, which follow one another from `base`; null if nothing. */
export async function whyMissingFromTarget(
  project: Project,
  base: string,
  commits: string[],
): Promise<string | null> {
  const { root } = project.target;
  const head = commits.at(-1);
  if (!head) return null;
  if (!(await entryAt(join(root, '.git')))) return `${root} is gone, and the run landed work`;

  const args = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any'];
  const { exitCode, stdout } = await new Git('target', root, null).attempt([
    ...args,
    ...['--all', `^${base}`],
  ]);
  if (exitCode !== 0) return `${root} lacks the commit that the landed work builds on`;
  const held = new Set(linesOf(stdout));
  const missing: string[] = [];
  for (const [index, commit] of commits.entries()) {
    const range = [commits[index - 1] ?? base, commit];
    if (!held.has(commit) && !(await hasFilesOf(project, range, held))) missing.push(commit);
  }
  if (missing.length > 0) return `no ref in ${root} has ${count(missing.length, 'landed change')}`;

  const exported = await isLfsExported(project, await commonDirOf(project), head);
  return exported ? null : `${root} lacks the LFS content of a landed change`;
}

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { clip } from '../../rules/text.js';
import { messageOf } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import { withStateLock } from '../../state/lock.js';
import { entryAt, readStored } from '../../system/files.js';
import { syncTree } from '../../system/sync.js';
import { inClone } from './folders.js';
import { gitIn } from './git.js';
import { asLines, importObjects, linesOf, setShallowRoots, shallowRoots } from './import.js';
import { addTags, objectOf } from './tags.js';
import { commonDirOf } from './target.js';

/** What `shrinkClone` took out of the clone, for `restoreHistory` to put back. */
export interface DroppedHistory {
  /** The commits that became shallow roots, each with its parents. */
  parents: Record<string, string[]>;
  tags: string[];
}

export const DROPPED_HISTORY = 'dropped-history';

/** A target that has become shallow may not have given back every tagged commit. */
async function usableTags(project: Project, tags: string[]): Promise<string[]> {
  const input = asLines(tags.map((tag) => `${objectOf(tag)}^{commit}`));
  const found = linesOf(await gitIn(project).run(['cat-file', '--batch-check'], { input }));
  return tags.filter((_, index) => !found[index]?.endsWith(' missing'));
}

async function restore(project: Project): Promise<void> {
  const clone = inClone(project);
  const dropped = await readStored<DroppedHistory>(join(clone, DROPPED_HISTORY));
  if (!dropped) return;

  const parents = Object.values(dropped.parents).flat();
  if (parents.length > 0) {
    if (!(await entryAt(join(project.target.root, '.git')))) throw new Error('the repo is gone');
    await importObjects(project, await commonDirOf(project), parents);
    await syncTree(join(clone, 'objects', 'pack'));
  }
  const roots = (await shallowRoots(clone)).filter((root) => !(root in dropped.parents));
  await setShallowRoots(clone, roots);
  await addTags(project, await usableTags(project, dropped.tags));
  await rm(join(clone, DROPPED_HISTORY));
}

/**
 * Copies back from the target what `shrinkClone` dropped, for agents and for builds that read tags.
 * The run has all its files without that, so a failure is returned as a note.
 */
export async function restoreHistory(project: Project): Promise<string[]> {
  try {
    await withStateLock(project.stateDir, 'git-clone', () => restore(project));
    return [];
  } catch (error) {
    return [
      `The repo's older commits and its tags could not be copied back from ${project.target.root} ` +
        `(${clip(messageOf(error), 500)}). The run goes on with all its files and work, in shallow ` +
        'worktrees. If a build needs them, put the repo back, stop the run and resume it.',
    ];
  }
}

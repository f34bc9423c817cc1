import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { withStateLock } from '../../state/lock.js';
import { listIfPresent, readStored, store } from '../../system/files.js';
import { syncTree } from '../../system/sync.js';
import { inClone } from './folders.js';
import { gitIn } from './git.js';
import { asLines, linesOf, setShallowRoots } from './import.js';
import { DROPPED_HISTORY, type DroppedHistory } from './restore-history.js';
import { planShrink } from './shrink-plan.js';
import { objectOf, readTags, writeTags } from './tags.js';

/** A smaller saving is not worth losing the history for. */
const MIN_SAVING_BYTES = 2 * 2 ** 20;

async function bytesIn(folder: string): Promise<number> {
  const names = await listIfPresent(folder);
  const entries = await Promise.all(names.map((name) => stat(join(folder, name))));
  return entries.reduce((sum, { size }) => sum + size, 0);
}

/** The objects of annotated tags. They stay, since the user may delete the tags meanwhile. */
async function tagObjects(project: Project, tags: string[]): Promise<string[]> {
  const input = asLines(tags.map(objectOf));
  const args = ['cat-file', '--batch-check=%(objectname) %(objecttype)'];
  const found = linesOf(await gitIn(project).run(args, { input }));
  return found.filter((line) => line.endsWith(' tag'));
}

async function shrink(project: Project): Promise<void> {
  const clone = inClone(project);
  const packs = join(clone, 'objects', 'pack');
  const before = await bytesIn(packs);
  if (before < MIN_SAVING_BYTES) return;
  const { parents, shallow, objects, bytes } = await planShrink(project);
  if (before - bytes < MIN_SAVING_BYTES) return;

  const earlier = await readStored<DroppedHistory>(join(clone, DROPPED_HISTORY));
  const tags = [...new Set([...(await readTags(project)), ...(earlier?.tags ?? [])])];
  const dropped: DroppedHistory = { parents: { ...earlier?.parents, ...parents }, tags };

  // Each step is on disk before the next begins, and leaves a valid clone.
  const pack = ['pack-objects', '--quiet', '--delta-base-offset', join(packs, 'pack')];
  const input = asLines([...objects, ...(await tagObjects(project, tags))]);
  const hash = await gitIn(project).line(pack, { input });
  await syncTree(packs);
  await store(join(clone, DROPPED_HISTORY), dropped);
  await writeTags(project, []);
  await setShallowRoots(clone, shallow);
  for (const name of await listIfPresent(packs)) {
    if (!name.startsWith(`pack-${hash}.`)) await rm(join(packs, name));
  }
}

/**
 * Makes the clone shallow. It keeps the run's own objects and every file of the commits that the run
 * built on, so nothing in it depends on the target. Repeating it after a kill finishes the work.
 */
export function shrinkClone(project: Project): Promise<void> {
  return withStateLock(project.stateDir, 'git-clone', () => shrink(project));
}

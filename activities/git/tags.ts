import type { Project } from '../../schemas/project.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { inClone } from './folders.js';
import { asLines, linesOf } from './import.js';

/** In the clone, this holds the target's tags and nothing else. A tag is one of its lines. */
const TAG_FILE = 'packed-refs';

export function objectOf(tag: string): string {
  return tag.slice(0, tag.indexOf(' '));
}

export async function readTags(project: Project): Promise<string[]> {
  return linesOf(await readIfPresent(inClone(project, TAG_FILE)));
}

export function writeTags(project: Project, tags: string[]): Promise<void> {
  const byName = new Map(tags.map((line) => [line.split(' ')[1], line]));
  return writeAtomically(inClone(project, TAG_FILE), asLines([...byName.values()]));
}

/** A tag that the clone has already stays as it is. */
export async function addTags(project: Project, tags: string[]): Promise<void> {
  await writeTags(project, [...tags, ...(await readTags(project))]);
}

import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { readIfPresent, writeAtomically } from '../../system/files.js';
import { asLines, linesOf } from './import.js';

// The clone's `packed-refs` holds the target's tags and nothing else. A tag is one of its lines.

function tagFile(project: Project): string {
  return join(statePaths(project.stateDir).clone, 'packed-refs');
}

export function objectOf(tag: string): string {
  return tag.slice(0, tag.indexOf(' '));
}

export async function readTags(project: Project): Promise<string[]> {
  return linesOf(await readIfPresent(tagFile(project)));
}

export function writeTags(project: Project, tags: string[]): Promise<void> {
  const byName = new Map(tags.map((line) => [line.split(' ')[1], line]));
  return writeAtomically(tagFile(project), asLines([...byName.values()]));
}

/** A tag that the clone has already stays as it is. */
export async function addTags(project: Project, tags: string[]): Promise<void> {
  await writeTags(project, [...tags, ...(await readTags(project))]);
}

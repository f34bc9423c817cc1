import { randomUUID } from 'node:crypto';
import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { chmod, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { entryAt } from '../../system/files.js';

/** Trees up to this size are removed synchronously, which is faster than Node's thread pool. */
const SMALL_TREE = 100;

/** A path in the private clone, which is a bare repo. */
export function inClone(project: Project, ...parts: string[]): string {
  return join(statePaths(project.stateDir).clone, ...parts);
}

/** Joins a folder and a path read as `latin1`, which preserves names that are not UTF-8. */
export function under(folder: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, 'latin1')]);
}

async function makeWritable(path: string): Promise<void> {
  if (!(await entryAt(path))?.isDirectory()) return;
  await chmod(path, 0o700);
  for (const name of await readdir(path)) await makeWritable(join(path, name));
}

/** `limit` minus the number of entries in the tree. Counting stops below zero. */
function remainingAfter(path: string, limit: number): number {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return limit - 1;
  let left = limit - 1;
  for (const name of readdirSync(path)) {
    if (left < 0) break;
    left = remainingAfter(join(path, name), left);
  }
  return left;
}

/** Removes a tree, even one in which a test left read-only folders. */
export async function removeTree(path: string): Promise<void> {
  const remove = async (): Promise<void> => {
    const options = { recursive: true, force: true, maxRetries: 3 };
    if (remainingAfter(path, SMALL_TREE) >= 0) rmSync(path, options);
    else await rm(path, options);
  };
  try {
    await remove();
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return;
    if (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM') throw error;
    await makeWritable(path);
    await remove();
  }
}

/** Each call gets a new folder, so nothing that a killed call left is ever in the way. */
export async function withScratch<T>(
  project: Project,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = inClone(project, 'scratch', randomUUID());
  await mkdir(folder, { recursive: true });
  try {
    return await work(folder);
  } finally {
    await removeTree(folder);
  }
}

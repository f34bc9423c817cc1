import { randomUUID } from 'node:crypto';
import { lstatSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { chmod, lstat, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';

/** A trip to Node's thread pool costs far more than one small file, but a big tree must not block. */
const SMALL_TREE = 100;

/** A path that git gave in `latin1`, below a folder. A name that is not UTF-8 stays unharmed. */
export function under(folder: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, 'latin1')]);
}

/** What lies at a path, without following a link. */
export function entryAt(path: string | Buffer): Promise<Stats | null> {
  return lstat(path).catch(() => null);
}

async function makeWritable(path: string): Promise<void> {
  if (!(await entryAt(path))?.isDirectory()) return;
  await chmod(path, 0o700);
  for (const name of await readdir(path)) await makeWritable(join(path, name));
}

/** How many of `room` entries are left once the tree is counted; below zero, the count stops. */
function roomAfter(path: string, room: number): number {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return room - 1;
  let left = room - 1;
  for (const name of readdirSync(path)) {
    if (left < 0) break;
    left = roomAfter(join(path, name), left);
  }
  return left;
}

/** Removes a tree, even one in which a test left read-only folders. */
export async function removeTree(path: string): Promise<void> {
  const remove = async (): Promise<void> => {
    const options = { recursive: true, force: true, maxRetries: 3 };
    if (roomAfter(path, SMALL_TREE) >= 0) rmSync(path, options);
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
  const folder = join(statePaths(project.stateDir).clone, 'scratch', randomUUID());
  await mkdir(folder, { recursive: true });
  try {
    return await work(folder);
  } finally {
    await removeTree(folder);
  }
}

export function gitLock(project: Project, name: string): string {
  return join(statePaths(project.stateDir).locks, `git-${name}`);
}

import { closeSync, fsync, openSync, type PathLike } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

// A power cut can lose what is not synced. A new file's name is safe once its folder is synced too.

/** Waits until a file's content, or the names in a folder, are on disk. */
export async function syncPath(path: PathLike): Promise<void> {
  const file = openSync(path, 'r');
  try {
    await promisify(fsync)(file);
  } finally {
    closeSync(file);
  }
}

/** Syncs a folder, and all the files and folders below it. */
export async function syncTree(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await syncTree(join(folder, entry.name));
    else if (entry.isFile()) await syncPath(join(folder, entry.name));
  }
  await syncPath(folder);
}

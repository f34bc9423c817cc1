import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const BLOCK_BYTES = 512;

/** The space that removing a tree would free. Links are not followed, and hard links count nothing. */
export function treeSize(path: string): number {
  try {
    const entry = lstatSync(path);
    const own = entry.blocks * BLOCK_BYTES;
    if (!entry.isDirectory()) return entry.nlink > 1 ? 0 : own;
    return readdirSync(path).reduce((sum, name) => sum + treeSize(join(path, name)), own);
  } catch {
    // A live run removes files as they are counted, and tests leave unreadable folders.
    return 0;
  }
}

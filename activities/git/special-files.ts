import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { under } from './folders.js';

/** The pipes and devices below a folder, in `latin1`. Git would wait for ever on opening one. */
export async function specialFiles(root: string, folder = ''): Promise<string[]> {
  const options = { withFileTypes: true, encoding: 'latin1' } as const;
  const entries = await readdir(under(root, folder), options).catch(() => []);
  const special = entries.filter(
    (entry) => entry.isFIFO() || entry.isCharacterDevice() || entry.isBlockDevice(),
  );
  const below = await Promise.all(
    entries
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => specialFiles(root, join(folder, name))),
  );
  return [...special.map(({ name }) => join(folder, name)), ...below.flat()];
}

export async function removeSpecialFiles(root: string): Promise<void> {
  for (const path of await specialFiles(root)) await rm(under(root, path), { force: true });
}

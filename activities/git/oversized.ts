import { MOST_ADDED_BYTES } from '../../rules/gate/refusals.js';
import { entryAt } from '../../system/files.js';
import { under } from './folders.js';
import { decoded, type Git } from './git.js';

/**
 * The files to leave out, the largest first, so that the edits add no more than the gate admits.
 * It goes by sizes on disk, so that an oversized file is never read or stored.
 */
export async function oversized(
  git: Git,
  root: string,
  { removed, written }: { removed: string[]; written: string[] },
  sizesBefore: () => Promise<Map<string, number>>,
): Promise<string[]> {
  const files = await Promise.all(
    written.map(async (path) => ({ path, size: (await entryAt(under(root, path)))?.size ?? 0 })),
  );
  if (sum(files.map(({ size }) => size)) <= MOST_ADDED_BYTES) return [];

  const before = await sizesBefore();
  const had = (path: string): number => before.get(decoded(path)) ?? 0;
  const inLfs = new Set(
    await git.list(['ls-files', '-z', '--cached', '--others', '--', ':(attr:filter=lfs)']),
  );
  const grown = files
    .filter(({ path }) => !inLfs.has(path))
    .map(({ path, size }) => ({ path, added: size - had(path) }))
    .sort((a, b) => b.added - a.added);

  let total = sum(grown.map(({ added }) => added)) - sum(removed.map(had));
  const leftOut: string[] = [];
  for (const { path, added } of grown) {
    if (total <= MOST_ADDED_BYTES) break;
    leftOut.push(path);
    total -= added;
  }
  return leftOut;
}

function sum(numbers: number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}

import { refuse } from '../../rules/gate/refusals.js';
import type { Project } from '../../schemas/project.js';
import { recalledList } from '../git/recall.js';

const MOST_ADDED_MIB = 16;

/** Each file of a commit, with its size in bytes. */
async function fileSizes(project: Project, commit: string): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  for (const entry of await recalledList(
    project,
    ['ls-tree', '-r', '-l', '-z', commit],
    [commit],
  )) {
    const [, size, path] = /^[^\t]* (\d+)\t(.*)/s.exec(entry) ?? [];
    if (path) sizes.set(path, Number(size));
  }
  return sizes;
}

export async function emptyFiles(project: Project, commit: string): Promise<string[]> {
  return [...(await fileSizes(project, commit))].flatMap(([path, size]) =>
    size === 0 ? path : [],
  );
}

/** Goes by growth, so that no file is read, and a large one may still be edited or deleted. */
export async function admitSize(project: Project, base: string, head: string): Promise<void> {
  const [before, after] = await Promise.all([fileSizes(project, base), fileSizes(project, head)]);
  const sum = (sizes: Map<string, number>) => [...sizes.values()].reduce((a, b) => a + b, 0);
  if (sum(after) - sum(before) <= MOST_ADDED_MIB * 2 ** 20) return;

  const grown = [...after]
    .map(([path, size]) => ({ path, added: size - (before.get(path) ?? 0) }))
    .filter(({ added }) => added > 0)
    .sort((a, b) => b.added - a.added);
  throw refuse.tooLarge(
    MOST_ADDED_MIB,
    grown.map(({ path }) => path),
  );
}

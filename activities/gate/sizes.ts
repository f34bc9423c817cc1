import { MOST_ADDED_BYTES, refuse } from '../../rules/gate/refusals.js';
import type { Project } from '../../schemas/project.js';
import { fileSizes } from '../git/read.js';

/** Checks the growth only, so that no file is read, and a large one may still be edited or deleted. */
export async function validateSize(project: Project, base: string, head: string): Promise<void> {
  const [before, after] = await Promise.all([fileSizes(project, base), fileSizes(project, head)]);
  const sum = (sizes: Map<string, number>) => [...sizes.values()].reduce((a, b) => a + b, 0);
  if (sum(after) - sum(before) <= MOST_ADDED_BYTES) return;

  const grown = [...after]
    .map(([path, size]) => ({ path, added: size - (before.get(path) ?? 0) }))
    .filter(({ added }) => added > 0)
    .sort((a, b) => b.added - a.added);
  throw refuse.tooLarge(grown.map(({ path }) => path));
}

import type { Mutant } from './analysis.js';
import type { Coverage } from './outcomes.js';

const MOST_MUTANTS = 80;

export function linesIn(coverage: Coverage): Record<string, number[]> {
  const entries = Object.entries(coverage);
  return Object.fromEntries(entries.map(([path, lines]) => [path, Object.keys(lines).map(Number)]));
}

/**
 * The mutants worth a run, likeliest first: on lines that the new tests run in their own bodies
 * and few old tests do. One from each line comes before the second from any.
 */
export function likeliestFirst(mutants: Mutant[], byNew: Coverage, byOld: Coverage): Mutant[] {
  const taken = new Map<string, number>();
  const ranked = mutants.map((mutant) => {
    const { path, line } = mutant;
    const nth = taken.get(`${line} ${path}`) ?? 0;
    taken.set(`${line} ${path}`, nth + 1);

    const oldTests = byOld[path]?.[line];
    const onlyAtImport = byNew[path]?.[line]?.length === 0;
    const tier = onlyAtImport ? 2 : oldTests ? 1 : 0;
    return { mutant, tier, cost: (1 + nth) * (1 + (oldTests?.length ?? 0)) };
  });
  ranked.sort((a, b) => a.tier - b.tier || a.cost - b.cost);
  return ranked.slice(0, MOST_MUTANTS).map(({ mutant }) => mutant);
}

export function nameOf({ path, line, description }: Mutant): string {
  return `${path}:${line} (${description})`;
}

import type { Mutant } from './analysis.js';
import { type Coverage, type Outcomes, TESTS_PER_LINE, type TestOutcome } from './outcomes.js';

export interface ListedMutant extends Mutant {
  /** It is in a constant or a signature that no function which the tests run refers to. */
  unused: boolean;
}

export function linesIn(coverage: Coverage): Record<string, number[]> {
  const entries = Object.entries(coverage);
  return Object.fromEntries(entries.map(([path, lines]) => [path, Object.keys(lines).map(Number)]));
}

/** The tests that ran the line, or if fewer, one of its branches that the new tests took. */
function oldTestsOn({ path, line }: Mutant, byNew: Outcomes, byOld: Outcomes): number {
  const old = byOld.parts?.[path]?.filter((part) => part.line === line) ?? [];
  const taken = byNew.parts?.[path]?.filter((part) => part.line === line) ?? [];
  const onBranches = old.filter((_, index) => taken[index]?.tests).map(({ tests }) => tests);
  const all = [byOld.coverage?.[path]?.[line], ...onBranches];
  return Math.min(...all.map((tests) => (tests ? Math.max(1, tests.length) : 0)));
}

/**
 * First those on lines or branches that only the new tests reach, then those that few old tests
 * do. One from each line comes before the second from any.
 */
export function likeliestFirst(mutants: ListedMutant[], byNew: Outcomes, byOld: Outcomes) {
  const taken = new Map<string, number>();
  const ranked = mutants.map((mutant) => {
    const { path, line, unused } = mutant;
    const nth = taken.get(`${line} ${path}`) ?? 0;
    taken.set(`${line} ${path}`, nth + 1);

    const oldTests = oldTestsOn(mutant, byNew, byOld);
    const tier = unused ? 2 : oldTests > 0 ? 1 : 0;
    return { mutant, tier, cost: (1 + nth) * (1 + oldTests) };
  });
  ranked.sort((a, b) => a.tier - b.tier || a.cost - b.cost);
  return ranked.map(({ mutant }) => mutant);
}

/**
 * Those of the tests that may run the mutant's line, the certain ones first. Null if it also ran at
 * import or in a fixture, where it may matter to any test.
 */
export function covering(
  { path, line }: Mutant,
  run: Outcomes,
  tests: TestOutcome[],
): TestOutcome[] | null {
  if (run.ranOutsideTests?.[path]?.includes(line)) return null;
  const ids = run.coverage?.[path]?.[line] ?? [];
  const named = tests.filter(({ id }) => ids.includes(id));
  const lastNamed = ids.slice(TESTS_PER_LINE - 1);
  const files = new Set(
    run.tests.filter(({ id }) => lastNamed.includes(id)).map(({ file }) => file),
  );
  return [...named, ...tests.filter(({ id, file }) => files.has(file) && !ids.includes(id))];
}

/** The first of the tests that fit in this time, if each slow one is passed over. */
export function within(seconds: number, tests: TestOutcome[]): TestOutcome[] {
  let left = seconds;
  return tests.filter((test) => {
    const takes = Math.max(test.seconds ?? 0, 0.002);
    if (takes > left / 2) return false;
    left -= takes;
    return true;
  });
}

export function nameOf({ path, line, description }: Mutant): string {
  return `${path}:${line} (${description})`;
}

// A suite may run the tests of the packages below it, as a workspace's own command does.
import { fails, isUnder, type Outcomes, passes } from '../outcomes.js';
import { languageOfCode } from './languages.js';
import { owns, type SuitePlace } from './scope.js';

/** How a run went for one package's tests. */
function shareOf({ folder, language }: SuitePlace, { tests, loadFailures }: Outcomes) {
  const isIts = (file: string): boolean =>
    isUnder(file, folder) && languageOfCode(file) === language;
  const own = tests.filter(({ file }) => isIts(file));
  const loads = !loadFailures.some(({ path }) => isIts(path));
  return { passed: own.filter(passes).length, loads, isClean: loads && !own.some(fails) };
}

/** The baselines of the suites that have been tried. */
export class Baselines<T extends SuitePlace> extends Map<T, Outcomes> {
  /** How the package's tests went in each other suite at or above it. */
  sharesOf(place: SuitePlace) {
    return [...this]
      .filter(([suite]) => suite !== place && isUnder(place.folder, suite.folder))
      .map(([suite, run]) => ({ suite, ...shareOf(place, run) }));
  }

  covers(place: SuitePlace): boolean {
    return this.sharesOf(place).some(({ passed, loads }) => passed > 0 && loads);
  }

  /** How many more of its tests pass in its own suite than in any above it. */
  gainOf(suite: T): number {
    const run = this.get(suite);
    const above = this.sharesOf(suite).map(({ passed }) => passed);
    return (run ? shareOf(suite, run).passed : 0) - Math.max(0, ...above);
  }

  /** Whether its tests load only apart from the others, as when two packages each have a `tests` module. */
  needsOwnRun(suite: T): boolean {
    return this.gainOf(suite) > 0 && this.sharesOf(suite).some(({ loads }) => !loads);
  }

  /** Those that have a test which no suite below them has, or have no test anywhere yet. */
  needed(): T[] {
    const all = [...this.keys()];
    const isNeeded = ([suite, { tests }]: [T, Outcomes]): boolean =>
      tests.length === 0 || tests.some(({ file }) => owns(suite, file, all));
    return [...this].filter(isNeeded).map(([suite]) => suite);
  }
}

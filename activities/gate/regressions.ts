// The first rule: old tests pass on the new code, and no test newly fails.
import { whyUnusable } from '../../rules/gate/baseline.js';
import { filesToGuard, pathsOf, rewrittenIn, touchesAllTests } from '../../rules/gate/change.js';
import {
  newlyFailing,
  newlyUnloadable,
  noLongerPassing,
  nothingRan,
  type Suspect,
} from '../../rules/gate/compare.js';
import { watchedIn } from '../../rules/gate/coverage.js';
import { type FlakyResult, type Rerun, separateFlaky } from '../../rules/gate/flaky.js';
import { type Outcomes, passes, testFinder } from '../../rules/gate/outcomes.js';
import { refuse } from '../../rules/gate/refusals.js';
import { CannotRun } from './cannot-run.js';
import type { ClassifiedChange } from './change.js';
import { recordFlaky } from './flaky-tests.js';
import type { Selection, SuiteResult } from './runners/runner.js';
import { selecting } from './suite.js';
import type { CombinedSuite } from './suites/combined.js';

const SAMPLE = 25;

/** A commit, and how its tests ended. */
export interface CommitOutcomes {
  commit: string;
  run: Outcomes;
}

/** Throws if the suite does not run. Every test would otherwise look flaky on base, and be excused. */
async function rerunOnBase(
  suite: CombinedSuite,
  base: string,
  only: Selection | null,
): Promise<Outcomes> {
  const result = await suite.run(base, only);
  if (result.kind === 'complete') return result;
  throw new CannotRun(`The suite no longer runs, even without the change: ${result.cause}`);
}

/** A suite that stops running is the change's fault only if it still runs on base. */
export async function completed(
  suite: CombinedSuite,
  base: CommitOutcomes,
  result: SuiteResult,
): Promise<Outcomes> {
  if (result.kind === 'complete') {
    const unloadable = newlyUnloadable(base.run, result);
    if (unloadable.length > 0) throw refuse.unloadable(unloadable);
    return result;
  }
  const sample = base.run.tests.find(passes);
  await rerunOnBase(suite, base.commit, sample ? selecting([sample]) : null);
  throw refuse.suiteBroken(result.cause);
}

/** Tries the suspects again on both commits. */
export async function retry(
  suite: CombinedSuite,
  suspects: Suspect[],
  { base, head }: { base: string; head: string },
): Promise<FlakyResult> {
  const onBase: Rerun = (tests) => rerunOnBase(suite, base, tests && selecting(tests));
  const onHead: Rerun = (tests) => suite.outcomes(head, tests && selecting(tests));

  // A change that breaks thousands of tests is refused sooner by retrying a few of them.
  const old = suspects.filter(({ passedBefore }) => passedBefore);
  const sample =
    old.length > SAMPLE ? await separateFlaky(old.slice(0, SAMPLE), onBase, onHead) : null;
  const result = sample?.broken.length ? sample : await separateFlaky(suspects, onBase, onHead);
  await recordFlaky(
    suite.project,
    result.flaky.map(({ test }) => test),
  );
  return result;
}

export async function runGreen(
  suite: CombinedSuite,
  change: ClassifiedChange,
  base: CommitOutcomes,
): Promise<CommitOutcomes & { flaky: Suspect[] }> {
  const commit = await change.green();
  const watch = suite.givesCoverage ? watchedIn(change.files) : undefined;
  const run = await completed(suite, base, await suite.whole(commit, watch));

  const unusable = whyUnusable(base.run) && whyUnusable(run);
  if (unusable) throw new CannotRun(`The suite fails with and without the change. ${unusable}`);

  const sides = { base: base.commit, head: commit };
  const { broken, flaky, recovered } = await retry(suite, newlyFailing(base.run, run), sides);
  if (broken.length > 0) throw refuse.newlyFailing(broken);
  await suite.cacheAsPassed(commit, recovered);
  return { commit, run, flaky };
}

/** The old tests that fail on the new code. Runs only those whose result green does not give. */
export async function runGuard(
  suite: CombinedSuite,
  change: ClassifiedChange,
  base: CommitOutcomes,
  green: CommitOutcomes,
): Promise<Suspect[]> {
  const inGreen = testFinder(green.run);
  if (pathsOf(change.files, 'test', 'helper').length === 0)
    return noLongerPassing(base.run, inGreen);

  if (touchesAllTests(change.files) || base.run.tests.some(({ file }) => file === '')) {
    const result = await suite.whole(await change.guard());
    const run = result.kind === 'complete' ? result : nothingRan(result.cause);
    return noLongerPassing(base.run, testFinder(run));
  }

  const files = filesToGuard(change.files, base.run, green.run);
  if (files.length === 0) return noLongerPassing(base.run, inGreen);
  const isRewritten = rewrittenIn(change.files);
  const inFiles = base.run.tests.filter(({ file }) => files.includes(file));
  const guarded = new Set(inFiles.filter((test) => !test.runs || isRewritten(test)));
  const only = inFiles.some(({ runs }) => runs) ? selecting([...guarded]) : { files, ids: null };
  const inGuard = guarded.size > 0 && testFinder(await suite.outcomes(await change.guard(), only));
  return noLongerPassing(base.run, (test) => ((guarded.has(test) && inGuard) || inGreen)(test));
}

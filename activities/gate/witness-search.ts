import { randomInt } from 'node:crypto';
import { changedLines, pathsOf, touchesAllTests } from '../../rules/gate/change.js';
import type { Suspect } from '../../rules/gate/compare.js';
import { probesFailed, unwatchedAmong, watchedIn } from '../../rules/gate/coverage.js';
import { idsOf } from '../../rules/gate/flags.js';
import { type Coverage, passes, type TestOutcome, testFinder } from '../../rules/gate/outcomes.js';
import { isStandIn } from '../../rules/gate/varying-ids.js';
import {
  candidates,
  failingIn,
  runningChangedLines,
  type WitnessResult,
} from '../../rules/gate/witnesses.js';
import { keepRef } from '../git/index.js';
import type { ProofInput } from './proofs/prover.js';
import type { Selection } from './runners/runner.js';
import { type SuiteOptions, selecting } from './suite.js';

/** What is run together with the tests in question. */
type Grouping = (tests: TestOutcome[]) => Selection | null;
const alone: Grouping = selecting;
const withTheirFiles: Grouping = (tests) => ({ ...selecting(tests), ids: null });
const withWholeSuite: Grouping = () => null;

const testsOf = (results: WitnessResult[]): TestOutcome[] => results.map(({ test }) => test);

export interface WitnessSearch {
  tried: TestOutcome[];
  witnesses: WitnessResult[];
  /** Failed in red once, but did not give the same results again. */
  flaky: WitnessResult[];
  coverage?: Coverage;
}

/** Runs the tests on one side, and says which of them fail in red or pass in green. */
function sides({ suite, change, green }: ProofInput, red: string) {
  const canWatch = suite.givesCoverage && !probesFailed(green.run);
  const watch = canWatch ? changedLines(change.files) : undefined;
  // With the same probes as in the whole run, a compiler has nothing to build again.
  const asInGreen = watchedIn(change.files);
  return {
    async red(tests: TestOutcome[], grouping: Grouping, options: SuiteOptions = {}) {
      if (tests.length === 0) return { failing: [] };
      // Red gets probes too, on no lines, so that they do not tell a test which side it is on.
      const all = { ...options, expectFailure: true, watch: watch && {} };
      const run = await suite.outcomes(red, grouping(tests), all);
      return { failing: failingIn(run, tests, green.run), repeated: run.repeated };
    },

    async green(results: WitnessResult[], grouping: Grouping, options: SuiteOptions = {}) {
      if (results.length === 0) return { passing: [] };
      const only = grouping(testsOf(results));
      const run = await suite.outcomes(green.commit, only, {
        ...options,
        watch: watch && asInGreen,
      });
      const find = testFinder(run);
      const isPartial = unwatchedAmong(watch ?? {}, run).length > 0;
      return {
        passing: results.filter(({ test }) => passes(find(test))),
        coverage: isPartial ? undefined : run.coverage,
      };
    },
  };
}

/** Where it costs little, one more run in green halves the odds of a lucky test. */
function areQuick(results: WitnessResult[]): boolean {
  return results.reduce((sum, { test }) => sum + (test.seconds ?? 0), 0) < 1;
}

/** Starts the runner anew for every repeat. */
async function repeatApart(
  run: ReturnType<typeof sides>,
  first: WitnessResult[],
  grouping: Grouping,
  { sawFlaky, oneMore }: { sawFlaky: boolean; oneMore: boolean },
): Promise<Pick<WitnessSearch, 'witnesses' | 'coverage'>> {
  let last: { passing: WitnessResult[]; coverage?: Coverage } = { passing: first };
  // Once one test has been flaky, one repeat is too few to trust the others.
  for (let round = 0; round < (sawFlaky || last.passing.length < first.length ? 3 : 1); round++) {
    last = await run.green((await run.red(testsOf(last.passing), grouping)).failing, grouping);
  }
  if (oneMore && areQuick(last.passing)) last = await run.green(last.passing, grouping);

  const witnesses = last.passing;
  // Coverage names only the first few tests to run a line, so the others can hide a witness.
  const mayHide = last.coverage && runningChangedLines(witnesses, last.coverage).length === 0;
  const { coverage } = grouping !== alone && mayHide ? await run.green(witnesses, alone) : last;
  return { witnesses, coverage };
}

async function tryTests(
  input: ProofInput,
  red: string,
  tried: TestOutcome[],
  grouping: Grouping,
  sawFlaky: boolean,
): Promise<WitnessSearch> {
  const run = sides(input, red);
  // Each side repeats within one start. They share a seed, so the order of a set makes no witness.
  const hashSeed = randomInt(1, 2 ** 32);
  const canRepeat = grouping === alone && !tried.some(({ id }) => isStandIn(id));
  const inOneStart = canRepeat ? { repeat: 'failed' as const, hashSeed } : {};
  const { failing: first, repeated } = await run.red(tried, grouping, inOneStart);
  if (repeated === 'same') {
    const repeat = areQuick(first) ? 'all' : undefined;
    const { passing, coverage } = await run.green(first, alone, { repeat, hashSeed });
    if (passing.length === first.length) return { tried, witnesses: passing, flaky: [], coverage };
  }

  // A second session may only have tripped over what the first left behind, so red starts again.
  const failing = repeated ? (await run.red(testsOf(first), alone)).failing : first;
  const found = await repeatApart(run, failing, grouping, {
    sawFlaky: sawFlaky || repeated !== undefined,
    oneMore: grouping === alone && input.suite.givesCoverage,
  });
  const stable = new Set(idsOf(found.witnesses));
  return { tried, ...found, flaky: first.filter(({ test }) => !stable.has(test.id)) };
}

/** Tries the likeliest tests first, and more only if they give no witness. */
export async function findWitnesses(
  input: ProofInput,
  failedInGuard: Suspect[],
): Promise<WitnessSearch> {
  const { suite, change, base, green, evidence } = input;
  const red = await change.red();
  await keepRef(suite.project, `red/${red}`, red);
  evidence.red_sha = red;

  const flaky = new Set(idsOf(input.flaky));
  const isStable = ({ id }: TestOutcome): boolean => !flaky.has(id);
  const likely = candidates(change.files, base.run, green.run, failedInGuard).filter(isStable);
  let search: WitnessSearch = await tryTests(input, red, likely, alone, false);
  const flakyAtFirst = search.flaky;

  // A test may depend on those before it in its file.
  if (search.witnesses.length === 0 && flakyAtFirst.length > 0) {
    search = await tryTests(input, red, likely, withTheirFiles, true);
  }
  const filesUnknown = green.run.tests.some(({ file }) => file === '');
  const testsChanged = pathsOf(change.files, 'test', 'helper').length > 0;
  if (
    search.witnesses.length === 0 &&
    testsChanged &&
    (touchesAllTests(change.files) || filesUnknown)
  ) {
    const all = green.run.tests.filter(passes).filter(isStable);
    search = await tryTests(input, red, all, withWholeSuite, flakyAtFirst.length > 0);
  }
  if (search.witnesses.length > 0) return search;
  return { tried: likely, witnesses: [], flaky: [...flakyAtFirst, ...search.flaky] };
}

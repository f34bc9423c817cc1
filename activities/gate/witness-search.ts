import { changedLines, pathsOf, touchesAllTests } from '../../rules/gate/change.js';
import type { Suspect } from '../../rules/gate/compare.js';
import { idsOf } from '../../rules/gate/flags.js';
import { type Coverage, passes, type TestOutcome, testFinder } from '../../rules/gate/outcomes.js';
import {
  candidates,
  failingIn,
  runningChangedLines,
  type WitnessResult,
} from '../../rules/gate/witnesses.js';
import { keepRef } from '../git/index.js';
import type { ProofInput } from './proofs/prover.js';
import type { Selection } from './runners/runner.js';
import { selecting } from './suite.js';

/** What is run together with the tests in question. */
type Grouping = (tests: TestOutcome[]) => Selection | null;
const alone: Grouping = selecting;
const withTheirFiles: Grouping = (tests) => ({ ...selecting(tests), ids: null });
const withWholeSuite: Grouping = () => null;

export interface WitnessSearch {
  tried: TestOutcome[];
  witnesses: WitnessResult[];
  /** Failed in red once, but did not give the same results again. */
  flaky: WitnessResult[];
  coverage?: Coverage;
}

async function tryTests(
  { suite, change, green }: ProofInput,
  red: string,
  tried: TestOutcome[],
  grouping: Grouping,
  sawFlaky: boolean,
): Promise<WitnessSearch> {
  const watch = suite.tools.givesCoverage ? changedLines(change.files) : undefined;
  const testsOf = (results: WitnessResult[]): TestOutcome[] => results.map(({ test }) => test);
  let coverage: Coverage | undefined;

  async function stillRed(tests: TestOutcome[]): Promise<WitnessResult[]> {
    if (tests.length === 0) return [];
    // Red gets probes too, on no lines, so that they do not tell a test which side it is on.
    const options = { expectFailure: true, watch: watch && {} };
    return failingIn(await suite.outcomes(red, grouping(tests), options), tests);
  }

  async function stillGreen(results: WitnessResult[], group = grouping): Promise<WitnessResult[]> {
    if (results.length === 0) return [];
    const run = await suite.outcomes(green.commit, group(testsOf(results)), { watch });
    coverage = run.coverage;
    const find = testFinder(run);
    return results.filter(({ test }) => passes(find(test)));
  }

  const first = await stillRed(tried);
  let witnesses = first;
  // Once one test has been flaky, one repeat is too few to trust the others.
  for (let round = 0; round < (sawFlaky || witnesses.length < first.length ? 3 : 1); round++) {
    witnesses = await stillGreen(await stillRed(testsOf(witnesses)));
  }
  // Where it costs little, one more run halves the odds of a lucky test.
  const seconds = witnesses.reduce((sum, { test }) => sum + (test.seconds ?? 0), 0);
  if (grouping === alone && watch && seconds < 1) witnesses = await stillGreen(witnesses);

  // Coverage names only the first few tests to run a line, so the others can hide a witness.
  if (grouping !== alone && coverage && runningChangedLines(witnesses, coverage).length === 0) {
    await stillGreen(witnesses, alone);
  }

  const stable = new Set(idsOf(witnesses));
  return { tried, witnesses, flaky: first.filter(({ test }) => !stable.has(test.id)), coverage };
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

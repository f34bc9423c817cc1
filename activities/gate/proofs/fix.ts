import { changedLines, pathsOf, touchesAllTests } from '../../../rules/gate/change.js';
import type { Suspect } from '../../../rules/gate/compare.js';
import { flag, idsOf, revisionFlag } from '../../../rules/gate/flags.js';
import {
  type Coverage,
  isUnder,
  passes,
  type TestOutcome,
  testFinder,
} from '../../../rules/gate/outcomes.js';
import { refuse } from '../../../rules/gate/refusals.js';
import {
  candidates,
  failingIn,
  revisions,
  running,
  strongestFirst,
  type WitnessResult,
} from '../../../rules/gate/witnesses.js';
import { firstLine, shortId } from '../../../rules/gate/words.js';
import { count } from '../../../rules/text.js';
import { keepRef } from '../../git/index.js';
import type { Selection } from '../runners/runner.js';
import { selecting } from '../suite.js';
import type { ProofInput } from './proof.js';

const MOST_WITNESSES_NAMED = 10;

type Company = (tests: TestOutcome[]) => Selection | null;
const alone: Company = selecting;
const withTheirFiles: Company = (tests) => ({ ...selecting(tests), ids: null });
const withEveryone: Company = () => null;

export interface WitnessSearch {
  tried: TestOutcome[];
  witnesses: WitnessResult[];
  /** Failed in red once, but did not give the same results again. */
  unsteady: WitnessResult[];
  coverage?: Coverage;
}

async function hear(
  { suite, change, green }: ProofInput,
  red: string,
  tried: TestOutcome[],
  company: Company,
  doubt: boolean,
): Promise<WitnessSearch> {
  const watch = suite.tools.read && changedLines(change.files);
  const testsOf = (heard: WitnessResult[]): TestOutcome[] => heard.map(({ test }) => test);
  let coverage: Coverage | undefined;

  async function stillRed(tests: TestOutcome[]): Promise<WitnessResult[]> {
    if (tests.length === 0) return [];
    // Red gets probes too, on no lines, so that they do not tell a test which side it is on.
    const options = { impatient: true, watch: watch && {} };
    return failingIn(await suite.outcomes(red, company(tests), options), tests);
  }

  async function stillGreen(heard: WitnessResult[], among = company): Promise<WitnessResult[]> {
    if (heard.length === 0) return [];
    const run = await suite.outcomes(green.commit, among(testsOf(heard)), { watch });
    coverage = run.coverage;
    const find = testFinder(run);
    return heard.filter(({ test }) => passes(find(test)));
  }

  const first = await stillRed(tried);
  let witnesses = first;
  // Once one test has wavered, one repeat is too little to trust the others.
  for (let round = 0; round < (doubt || witnesses.length < first.length ? 3 : 1); round++) {
    witnesses = await stillGreen(await stillRed(testsOf(witnesses)));
  }
  // Where it costs little, one more run halves the odds of a lucky test.
  const seconds = witnesses.reduce((sum, { test }) => sum + (test.seconds ?? 0), 0);
  if (company === alone && watch && seconds < 1) witnesses = await stillGreen(witnesses);

  // Coverage names only the first few tests to run a line, so a crowd can hide a witness.
  if (company !== alone && coverage && running(witnesses, coverage).length === 0) {
    await stillGreen(witnesses, alone);
  }

  const steady = new Set(idsOf(witnesses));
  return { tried, witnesses, unsteady: first.filter(({ test }) => !steady.has(test.id)), coverage };
}

/** Tries the likeliest tests first, and more only if they give no witness. */
export async function findWitnesses(
  trial: ProofInput,
  failedInGuard: Suspect[],
): Promise<WitnessSearch> {
  const { suite, change, base, green, evidence } = trial;
  const red = await change.red();
  await keepRef(suite.project, `red/${red}`, red);
  evidence.red_sha = red;

  const flaky = new Set(idsOf(trial.flaky));
  const isSteady = ({ id }: TestOutcome): boolean => !flaky.has(id);
  const likely = candidates(change.files, base.run, green.run, failedInGuard).filter(isSteady);
  let hearing: WitnessSearch = await hear(trial, red, likely, alone, false);
  const wavered = hearing.unsteady;

  // A test may lean on those before it in its file.
  if (hearing.witnesses.length === 0 && wavered.length > 0) {
    hearing = await hear(trial, red, likely, withTheirFiles, true);
  }
  const filesUnknown = green.run.tests.some(({ file }) => file === '');
  const testsChanged = pathsOf(change.files, 'test', 'helper').length > 0;
  if (
    hearing.witnesses.length === 0 &&
    testsChanged &&
    (touchesAllTests(change.files) || filesUnknown)
  ) {
    const all = green.run.tests.filter(passes).filter(isSteady);
    hearing = await hear(trial, red, all, withEveryone, wavered.length > 0);
  }
  if (hearing.witnesses.length > 0) return hearing;
  return { tried: likely, witnesses: [], unsteady: [...wavered, ...hearing.unsteady] };
}

/** The old tests that fail in guard because the change means them to. */
export function revisedIn(
  trial: ProofInput,
  failedInGuard: Suspect[],
  hearing: WitnessSearch,
): string[] {
  const revised = revisions(failedInGuard, hearing.witnesses, trial.base.run, trial.green.run);
  trial.flags.push(...revisionFlag(revised));
  return idsOf(revised);
}

export function proveFix(
  trial: ProofInput,
  { tried, witnesses, unsteady, coverage }: WitnessSearch,
): string {
  const { evidence, flags, base, green, change } = trial;
  if (witnesses.length === 0) {
    const wavering = [...trial.flaky.filter(({ passedBefore }) => !passedBefore), ...unsteady];
    const edited = pathsOf(change.files, 'test');
    throw refuse.noWitness(
      tried.map(({ id }) => id),
      [...new Set(idsOf(wavering))],
      green.run.loadFailures.filter(({ path }) => edited.some((file) => isUnder(file, path))),
    );
  }

  const close = coverage ? running(witnesses, coverage) : witnesses;
  if (close.length === 0) flags.push(...flag('witness-misses-change', idsOf(witnesses)));

  const ranked = strongestFirst([...new Set([...close, ...witnesses])], base.run);
  evidence.witnesses = ranked.slice(0, MOST_WITNESSES_NAMED).map(({ test, red }) => ({
    test: shortId(test.id),
    red: `${red.status === 'unloadable' ? 'did not load: ' : ''}${firstLine(red.message) || red.status}`,
  }));
  evidence.summary.push(
    `red: ${count(witnesses.length, 'test')} failed without the change and passed with it, twice`,
  );
  return `${shortId(ranked[0]?.test.id ?? '')} fails without the change and passes with it.`;
}

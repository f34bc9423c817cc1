import { rewrittenTests } from '../../../rules/gate/change.js';
import { probesFailed, whyUnwatched } from '../../../rules/gate/coverage.js';
import { idsOf } from '../../../rules/gate/flags.js';
import { shortId } from '../../../rules/gate/format.js';
import { programBeyond } from '../../../rules/gate/housekeeping.js';
import { likeliestFirst, linesIn, nameOf } from '../../../rules/gate/mutants.js';
import {
  type Outcomes,
  passes,
  type TestOutcome,
  testFinder,
} from '../../../rules/gate/outcomes.js';
import { type Refused, refusal, refuse } from '../../../rules/gate/refusals.js';
import { mayHaveShifted } from '../../../rules/gate/rows.js';
import { count, listSome } from '../../../rules/text.js';
import { fileAt } from '../../git/index.js';
import { editedTests } from '../edited-tests.js';
import { MutantSearch } from '../mutant-search.js';
import { selecting } from '../suite.js';
import type { ProofInput, Prover } from './prover.js';

/** The source is unchanged, and new tests catch a mutant that the old tests miss. */
export const tests: Prover = {
  isPossible: ({ tools }) => tools.mutants !== undefined,
  checkFiles(files) {
    const source = programBeyond(files, 'arrangement').map(({ path }) => path);
    if (source.length > 0) throw refuse.mustNotChange('tests', 'source', source);
  },
  prove,
};

/** The tests that pass, and are new or may have been made stronger. */
async function newTests({ suite, change, base, green, flaky }: ProofInput): Promise<TestOutcome[]> {
  const edited = new Set<TestOutcome>();
  for (const path of rewrittenTests(change.files)) {
    const texts = [change.base, change.head].map((commit) => fileAt(suite.project, commit, path));
    const inFile = green.run.tests.filter(({ file }) => file === path);
    for (const test of await editedTests(path, await Promise.all(texts), inFile)) edited.add(test);
  }
  const before = testFinder(base.run);
  const hasShifted = mayHaveShifted(base.run, green.run);
  for (const test of green.run.tests.filter(hasShifted)) edited.add(test);
  const flakyIds = idsOf(flaky);
  return green.run.tests.filter(
    (test) =>
      passes(test) && !flakyIds.includes(test.id) && (!passes(before(test)) || edited.has(test)),
  );
}

async function prove(input: ProofInput): Promise<string> {
  const { suite, change, base, green, evidence } = input;
  if (!suite.active.some(({ tools }) => tools.mutants))
    throw refuse.noEvidence('tests', 'a runner that can make mutants');
  const fresh = await newTests(input);
  if (fresh.length === 0) {
    throw refusal(
      'A "tests" proof needs new or stronger tests that pass, and there are none.',
      'Add them in a file that the runner collects.',
    );
  }

  // Only a test that passes alone says anything by failing alone.
  suite.scope.progress?.(
    'Finding the lines that the new tests run, and the old tests that run them',
  );
  const everyLine = Object.fromEntries(change.sourceFiles().map((path) => [path, null]));
  const alone = await suite.watched(green.commit, selecting(fresh), {
    watch: everyLine,
    untimed: true,
  });
  if (alone.kind !== 'complete') throw noKill(0, []);
  const unmutated = testFinder(alone);
  const candidates = fresh.filter((test) => passes(unmutated(test)));
  const watch = linesIn(alone.coverage ?? {});
  if (candidates.length === 0 || Object.keys(watch).length === 0 || probesFailed(alone))
    throw unlessUnwatched(alone, noKill(0, []));

  // A new comment moves the lines that are watched and mutated, so the old tests then get it too.
  const linesMove = change.files.some(
    ({ kind, part, analysis }) => (kind === 'source' || part) && analysis,
  );
  const withOldTests = linesMove ? await change.guard() : base.commit;
  const before = await suite.watched(withOldTests, null, { watch, untimed: true });
  if (before.kind !== 'complete' || !before.coverage || probesFailed(before)) {
    throw refuse.noEvidence('tests', 'line coverage of the old tests');
  }
  const inBaseline = testFinder(base.run);
  const old = before.tests.filter((test) => passes(test) && passes(inBaseline(test)));
  const all = await suite.mutants(green.commit, watch);

  const search = new MutantSearch(
    suite,
    { commit: green.commit, tests: candidates, run: alone },
    { commit: withOldTests, tests: old, run: before },
  );
  const kill = await search.among(likeliestFirst(all, alone, before));
  if (!kill) throw unlessUnwatched(alone, noKill(search.tried, search.survivors));

  const fact = `${shortId(kill.killer.id)} catches a fault that the old tests miss: ${nameOf(kill.mutant)}`;
  evidence.summary.push(`mutant: ${fact}`);
  return `${fact}.`;
}

/** The tests are not to blame if no mutant could be put into code that they may run. */
function unlessUnwatched(run: Outcomes, refused: Refused): Refused {
  const paths = new Set(run.unwatched?.map(({ path }) => path));
  if (paths.size === 0) return refused;
  const places = [...paths].map((path) => `${path} (${whyUnwatched(run, path)})`);
  return refusal(
    `A "tests" proof needs a mutant that only the new tests catch, and cih cannot mutate all of ${listSome(places)}.`,
    'The tests may be good. They catch no such mutant in the rest of the source.',
  );
}

function noKill(tried: number, survivors: string[]): Refused {
  return refusal(
    'New tests must catch a fault that the old tests miss, and these catch none.',
    tried === 0
      ? 'They run no source line that a fault can be put into.'
      : `Of ${count(tried, 'mutant')} of the source that they run, each was left alive or is caught by an old test already.`,
    survivors.length > 0 ? `No assertion of theirs fails on: ${listSome(survivors, 8)}.` : '',
    'Assert exact results of behaviour that no old test checks. Only a failed assertion counts.',
  );
}

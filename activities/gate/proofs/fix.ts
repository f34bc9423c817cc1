import { pathsOf } from '../../../rules/gate/change.js';
import { nothingRan, type Suspect } from '../../../rules/gate/compare.js';
import { idsOf, revisionFlag } from '../../../rules/gate/flags.js';
import { firstLine, shortId } from '../../../rules/gate/format.js';
import { movedTests } from '../../../rules/gate/moved-tests.js';
import {
  isUnder,
  type LoadFailure,
  type Outcomes,
  passes,
  testFinder,
} from '../../../rules/gate/outcomes.js';
import { type Refused, refusal, withMessages } from '../../../rules/gate/refusals.js';
import { type TestSide, tableMatcher } from '../../../rules/gate/tables.js';
import { revisions, runningChangedLines, strongestFirst } from '../../../rules/gate/witnesses.js';
import { groupBy } from '../../../rules/group-by.js';
import { count, listSome } from '../../../rules/text.js';
import { fileAt } from '../../git/index.js';
import type { ClassifiedChange } from '../change.js';
import { withNewInputs } from '../edited-tests.js';
import { reviewFix } from '../fix-review.js';
import type { CommitOutcomes } from '../regressions.js';
import { asBaseline } from '../suite.js';
import type { CombinedSuite } from '../suites/combined.js';
import { findWitnesses, type WitnessSearch } from '../witness-search.js';
import type { ProofInput, Prover } from './prover.js';

const MOST_WITNESSES_NAMED = 10;

/** A test fails without the change and passes with it. */
export const fix: Prover = {
  baseline,

  checkFiles(files) {
    if (pathsOf(files, 'source', 'docs').length > 0) return;
    throw refusal(
      'A fix must change the source, and this changes only tests or runner settings.',
      'Change the code that is at fault; tests alone take the "tests" proof.',
    );
  },

  // The witnesses are found this early because they decide which old tests count as revised.
  async revise(input, failing) {
    const search = await findWitnesses(input, failing);
    const files = new Set(failing.map(({ test }) => test.file).filter(Boolean));
    const shareTable = tableMatcher(
      await withTexts(input, input.base, files),
      await withTexts(input, input.green, files),
    );
    const revised = revisions(
      failing,
      search.witnesses,
      input.base.run,
      input.green.run,
      shareTable,
    );
    const others = failing.filter(({ test }) => !idsOf(revised).includes(test.id));
    const reworked = search.witnesses.length > 0 ? await givenNewInputs(input, others) : [];
    input.flags.push(...revisionFlag(revised, reworked));
    // Guard has the new source, where a doctest that moved with its function has another id.
    const moved = movedTests(input.base.run, input.green.run, input.change.analysis);
    const source = pathsOf(input.change.files, 'source');
    const doctests = failing.filter(({ test }) => moved.has(test.id) && source.includes(test.file));
    return {
      revised: [...idsOf([...revised, ...doctests]), ...reworked],
      prove: () => prove(input, search),
    };
  },
};

async function withTexts(
  { suite }: ProofInput,
  { commit, run }: CommitOutcomes,
  files: Set<string>,
): Promise<TestSide> {
  const texts = new Map<string, string>();
  for (const file of files) texts.set(file, (await fileAt(suite.project, commit, file)) ?? '');
  return { run, texts };
}

/** The ids of the old tests that pass again with other input, and assert what they did. */
async function givenNewInputs(input: ProofInput, failing: Suspect[]): Promise<string[]> {
  const { suite, base, green } = input;
  const now = testFinder(green.run);
  const passing = failing
    .map(({ test }) => test)
    .filter((test) => test.file !== '' && passes(now(test)));
  const ids: string[] = [];
  for (const [path, tests] of groupBy(passing, ({ file }) => file)) {
    const before = await fileAt(suite.project, base.commit, path);
    const after = await fileAt(suite.project, green.commit, path);
    if (!before || !after) continue;
    ids.push(...(await withNewInputs(path, [before, after], tests)).map(({ id }) => id));
  }
  return ids;
}

/** A fix may be the very thing that lets the suite start. */
async function baseline(suite: CombinedSuite, change: ClassifiedChange): Promise<Outcomes> {
  const first = await suite.whole(change.base);
  if (first.kind !== 'error') return asBaseline(first);

  await change.classify([]);
  const fixed = await suite.outcomes(await change.guard(), null);
  if (!fixed.tests.some(passes)) return asBaseline(first);

  // A transient fault of the machine must not leave the old tests unguarded.
  const second = await suite.whole(change.base);
  return second.kind === 'error' ? nothingRan(second.cause) : asBaseline(second);
}

async function prove(
  input: ProofInput,
  { tried, witnesses, flaky, coverage }: WitnessSearch,
): Promise<string> {
  const { evidence, base, green, change } = input;
  if (witnesses.length === 0) {
    const inconsistent = [...input.flaky.filter(({ passedBefore }) => !passedBefore), ...flaky];
    const edited = pathsOf(change.files, 'test');
    throw noWitness(
      tried.map(({ id }) => id),
      [...new Set(idsOf(inconsistent))],
      green.run.loadFailures.filter(({ path }) => edited.some((file) => isUnder(file, path))),
    );
  }

  const direct = coverage ? runningChangedLines(witnesses, coverage) : witnesses;
  const ranked = strongestFirst([...new Set([...direct, ...witnesses])], base.run);
  evidence.witnesses = ranked.slice(0, MOST_WITNESSES_NAMED).map(({ test, red }) => ({
    test: shortId(test.id),
    red: `${red.status === 'unloadable' ? 'did not load: ' : ''}${firstLine(red.message) || red.status}`,
  }));
  evidence.summary.push(
    `red: ${count(witnesses.length, 'test')} failed without the change and passed with it, twice`,
  );
  await reviewFix(input, witnesses, direct.length > 0);
  return `${shortId(ranked[0]?.test.id ?? '')} fails without the change and passes with it.`;
}

function noWitness(tried: string[], flaky: string[], unloadable: LoadFailure[]): Refused {
  return refusal(
    'A fix needs a witness: a test that fails without the change and passes with it.',
    tried.length + flaky.length === 0 ? 'No test that passes is new, edited or fixed.' : '',
    flaky.length > 0 ? `Results were not the same when repeated: ${listSome(flaky)}.` : '',
    tried.length > 0 && flaky.length === 0
      ? `These do not fail on the old source: ${listSome(tried)}.`
      : '',
    'Add a test that calls the changed code and asserts the new behaviour, with the same result on every run. It must be in a file that the runner collects, and not be skipped.',
    withMessages(
      unloadable.map(({ path, message }) => [`${path || 'The suite'} does not load`, message]),
    ),
  );
}

import type { Mutant } from '../../../rules/gate/analysis.js';
import { pathsOf, rewrittenTests } from '../../../rules/gate/change.js';
import { idsOf } from '../../../rules/gate/flags.js';
import { shortId } from '../../../rules/gate/format.js';
import { likeliestFirst, linesIn, nameOf } from '../../../rules/gate/mutants.js';
import {
  type Coverage,
  passes,
  type TestOutcome,
  testFinder,
} from '../../../rules/gate/outcomes.js';
import { type Refused, refusal, refuse } from '../../../rules/gate/refusals.js';
import { count, listSome } from '../../../rules/text.js';
import type { Selection } from '../runners/runner.js';
import { selecting } from '../suite.js';
import type { ProofInput, Prover } from './prover.js';

/** The source is unchanged, and new tests catch a mutant that the old tests miss. */
export const tests: Prover = {
  isPossible: ({ tools }) => tools.mutants !== undefined,
  checkFiles(files) {
    const source = pathsOf(files, 'source');
    if (source.length > 0) throw refuse.mustNotChange('tests', 'source', source);
  },
  prove,
};

/** The tests that pass, and are new or may have been made stronger. */
function newTests({ change, base, green, flaky }: ProofInput): TestOutcome[] {
  const before = testFinder(base.run);
  const rewritten = rewrittenTests(change.files);
  const flakyIds = idsOf(flaky);
  return green.run.tests.filter(
    (test) =>
      passes(test) &&
      !flakyIds.includes(test.id) &&
      (!passes(before(test)) || rewritten.includes(test.file)),
  );
}

async function killers({ suite, green }: ProofInput, tests: TestOutcome[], mutant: Mutant) {
  const run = await suite.outcomes(green.commit, selecting(tests), { mutant, expectFailure: true });
  const ids = new Set(tests.map(({ id }) => id));
  return run.tests.filter((test) => ids.has(test.id) && test.status === 'failed' && test.assertion);
}

/** Any old test that stops passing has noticed the mutant, if only by a crash. */
async function oldTestsMiss(
  input: ProofInput,
  mutant: Mutant,
  old: TestOutcome[],
  byOld: Coverage,
) {
  const allPass = async (tests: TestOutcome[], only: Selection | null): Promise<boolean> => {
    const options = { mutant, expectFailure: true };
    const find = testFinder(await input.suite.outcomes(input.base.commit, only, options));
    return tests.every((test) => passes(find(test)));
  };

  const onTheLine = byOld[mutant.path]?.[mutant.line];
  if (!onTheLine) return true;
  const near = old.filter(({ id }) => onTheLine.includes(id));
  return (near.length === 0 || (await allPass(near, selecting(near)))) && allPass(old, null);
}

async function prove(input: ProofInput): Promise<string> {
  const { suite, change, base, green, evidence } = input;
  if (!suite.tools.mutants) throw refuse.noEvidence('tests', 'a runner that can make mutants');
  const fresh = newTests(input);
  if (fresh.length === 0) {
    throw refusal(
      'A "tests" proof needs new or stronger tests that pass, and there are none.',
      'Add them in a file that the runner collects.',
    );
  }

  // Only a test that passes alone says anything by failing alone.
  const everyLine = Object.fromEntries(change.sourceFiles().map((path) => [path, null]));
  const alone = await suite.outcomes(green.commit, selecting(fresh), { watch: everyLine });
  const unmutated = testFinder(alone);
  const candidates = fresh.filter((test) => passes(unmutated(test)));
  const lines = linesIn(alone.coverage ?? {});
  if (candidates.length === 0 || Object.keys(lines).length === 0) throw noKill(0, []);

  const before = await suite.whole(base.commit, lines);
  if (before.kind !== 'complete' || !before.coverage) {
    throw refuse.noEvidence('tests', 'line coverage of the old tests');
  }
  const inBaseline = testFinder(base.run);
  const old = before.tests.filter((test) => passes(test) && passes(inBaseline(test)));
  const all = await suite.at(green.commit, async (checkout, tools) =>
    tools.mutants?.(lines, checkout),
  );
  const mutants = likeliestFirst(all ?? [], alone.coverage ?? {}, before.coverage);

  const survivors: string[] = [];
  for (const mutant of mutants) {
    const caught = await killers(input, candidates, mutant);
    if (caught.length === 0) survivors.push(nameOf(mutant));
    if (caught.length === 0 || !(await oldTestsMiss(input, mutant, old, before.coverage))) continue;

    const [killer] = await killers(input, caught, mutant);
    if (!killer) continue;
    const control = testFinder(await suite.outcomes(green.commit, selecting([killer])));
    if (!passes(control(killer))) continue;

    const fact = `${shortId(killer.id)} catches a fault that the old tests miss: ${nameOf(mutant)}`;
    evidence.summary.push(`mutant: ${fact}`);
    return `${fact}.`;
  }
  throw noKill(mutants.length, survivors);
}

function noKill(tried: number, survivors: string[]): Refused {
  return refusal(
    'New tests must catch a fault that the old tests miss, and these catch none.',
    tried === 0
      ? 'They run no source line that a fault can be put into.'
      : `Of ${count(tried, 'mutant')} of the source that they run, each was left alive or is caught by an old test already.`,
    survivors.length > 0 ? `They do not notice: ${listSome(survivors, 8)}.` : '',
    'Assert exact results of behaviour that no old test checks. Only a failed assertion counts.',
  );
}

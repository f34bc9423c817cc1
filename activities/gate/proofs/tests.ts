import type { Mutant } from '../../../rules/gate/analysis.js';
import { rewrittenTests } from '../../../rules/gate/change.js';
import { idsOf } from '../../../rules/gate/flags.js';
import { likeliestFirst, linesIn, nameOf } from '../../../rules/gate/mutants.js';
import {
  type Coverage,
  passes,
  type TestOutcome,
  testFinder,
} from '../../../rules/gate/outcomes.js';
import { refuse } from '../../../rules/gate/refusals.js';
import { shortId } from '../../../rules/gate/words.js';
import type { Selection } from '../runners/runner.js';
import { selecting } from '../suite.js';
import type { ProofInput } from './proof.js';

/** The tests that pass, and are new or may have been made stronger. */
function newTests({ change, base, green, flaky }: ProofInput): TestOutcome[] {
  const before = testFinder(base.run);
  const rewritten = rewrittenTests(change.files);
  const unsteady = idsOf(flaky);
  return green.run.tests.filter(
    (test) =>
      passes(test) &&
      !unsteady.includes(test.id) &&
      (!passes(before(test)) || rewritten.includes(test.file)),
  );
}

async function killers({ suite, green }: ProofInput, tests: TestOutcome[], mutant: Mutant) {
  const run = await suite.outcomes(green.commit, selecting(tests), { mutant, impatient: true });
  const ids = new Set(tests.map(({ id }) => id));
  return run.tests.filter((test) => ids.has(test.id) && test.status === 'failed' && test.assertion);
}

/** Any old test that stops passing has noticed the mutant, if only by a crash. */
async function oldTestsMiss(
  trial: ProofInput,
  mutant: Mutant,
  old: TestOutcome[],
  byOld: Coverage,
) {
  const allPass = async (tests: TestOutcome[], only: Selection | null): Promise<boolean> => {
    const options = { mutant, impatient: true };
    const find = testFinder(await trial.suite.outcomes(trial.base.commit, only, options));
    return tests.every((test) => passes(find(test)));
  };

  const onTheLine = byOld[mutant.path]?.[mutant.line];
  if (!onTheLine) return true;
  const near = old.filter(({ id }) => onTheLine.includes(id));
  return (near.length === 0 || (await allPass(near, selecting(near)))) && allPass(old, null);
}

export async function proveTests(trial: ProofInput): Promise<string> {
  const { suite, change, base, green, evidence } = trial;
  if (!suite.tools.mutants) throw refuse.noEvidence('tests', 'a runner that can make mutants');
  const fresh = newTests(trial);
  if (fresh.length === 0) throw refuse.noNewTests();

  // Only a test that passes alone says anything by failing alone.
  const everyLine = Object.fromEntries(change.sourceFiles().map((path) => [path, null]));
  const alone = await suite.outcomes(green.commit, selecting(fresh), { watch: everyLine });
  const unmutated = testFinder(alone);
  const tests = fresh.filter((test) => passes(unmutated(test)));
  const lines = linesIn(alone.coverage ?? {});
  if (tests.length === 0 || Object.keys(lines).length === 0) throw refuse.noKill(0, []);

  const before = await suite.whole(base.commit, lines);
  if (before.kind !== 'complete' || !before.coverage) {
    throw refuse.noEvidence('tests', 'line coverage of the old tests');
  }
  const inBaseline = testFinder(base.run);
  const old = before.tests.filter((test) => passes(test) && passes(inBaseline(test)));
  const all = await suite.at(green.commit, async (site, tools) => tools.mutants?.(lines, site));
  const mutants = likeliestFirst(all ?? [], alone.coverage ?? {}, before.coverage);

  const survivors: string[] = [];
  for (const mutant of mutants) {
    const caught = await killers(trial, tests, mutant);
    if (caught.length === 0) survivors.push(nameOf(mutant));
    if (caught.length === 0 || !(await oldTestsMiss(trial, mutant, old, before.coverage))) continue;

    const [killer] = await killers(trial, caught, mutant);
    if (!killer) continue;
    const control = testFinder(await suite.outcomes(green.commit, selecting([killer])));
    if (!passes(control(killer))) continue;

    const fact = `${shortId(killer.id)} catches a fault that the old tests miss: ${nameOf(mutant)}`;
    evidence.summary.push(`mutant: ${fact}`);
    return `${fact}.`;
  }
  throw refuse.noKill(mutants.length, survivors);
}

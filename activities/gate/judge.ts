import { whyUnusable } from '../../rules/gate/baseline.js';
import { changedLines, pathsOf } from '../../rules/gate/change.js';
import { failuresIn, silenced, tally } from '../../rules/gate/compare.js';
import { fileFlags, flag, idsOf, untested } from '../../rules/gate/flags.js';
import { coverageThatCounts } from '../../rules/gate/outcomes.js';
import { Refused, refuse } from '../../rules/gate/refusals.js';
import { some } from '../../rules/gate/words.js';
import { clip, count } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import type { Evidence, Flag, GateResult, Proof } from '../../schemas/verdict.js';
import type { Scope } from '../process/scope.js';
import { unlessUnrunnable } from './cannot-run.js';
import { admit, ClassifiedChange } from './change.js';
import { checkChange } from './check.js';
import { findWitnesses, proveFix, revisedIn } from './proofs/fix.js';
import { provePerf } from './proofs/perf.js';
import type { ProofInput } from './proofs/proof.js';
import { proveRefactor } from './proofs/refactor.js';
import { proveTests } from './proofs/tests.js';
import { baselineForFix, retry, runGreen, runGuard } from './regressions.js';
import { admitSize } from './sizes.js';
import { Suite } from './suite.js';

export interface JudgeInput {
  project: Project;
  /** The claim that the activity works under. The gate's worktrees are shared by all callers. */
  name: string;
  base: string;
  head: string;
  proof: Proof;
}

const MOST_PATHS_NAMED = 30;

function checkShape(proof: Proof, { files }: ClassifiedChange): void {
  const [source, tests] = [pathsOf(files, 'source'), pathsOf(files, 'test', 'helper')];
  if (proof === 'fix' && pathsOf(files, 'source', 'docs').length === 0)
    throw refuse.noSourceChange();
  if (proof === 'tests' && source.length > 0) throw refuse.mustNotChange(proof, 'source', source);
  if (proof === 'refactor' && tests.length > 0) throw refuse.mustNotChange(proof, 'tests', tests);
}

async function begin(
  input: JudgeInput,
  scope: Scope,
  evidence: Evidence,
  flags: Flag[],
): Promise<ProofInput> {
  const { project } = input;
  const changed = await admit(project, input.base, input.head);
  await admitSize(project, input.base, input.head);
  const suite = await Suite.open(project, input.base, scope);
  evidence.test_command = suite.tools.command;

  const change = await ClassifiedChange.of(suite, input.base, input.head, changed);
  const baseline =
    input.proof === 'fix' ? baselineForFix(suite, change) : suite.baseline(input.base);
  const base = { commit: input.base, run: await baseline };
  evidence.summary.push(`baseline: ${tally(base.run)}`);
  if (whyUnusable(base.run))
    evidence.missing.push('old tests, since none loads and passes on base');
  await change.sort(base.run.testFiles);

  const { flaky, ...green } = await runGreen(suite, change, base);
  evidence.summary.push(`green: ${tally(green.run)}`);
  await change.sort(green.run.testFiles);
  evidence.test_paths = pathsOf(change.files, 'test', 'helper').slice(0, MOST_PATHS_NAMED);
  return { suite, change, base, green, flaky, evidence, flags };
}

/** Holds the old tests against the new code. A fix hears its witnesses first: they may excuse some. */
async function guardOldTests(trial: ProofInput, proof: Proof) {
  const { suite, change, base, green, flags, evidence } = trial;
  const failing = await runGuard(suite, change, base, green);
  const known = new Set(idsOf(trial.flaky));
  const suspects = failing.filter(({ test }) => !known.has(test.id));

  const hearing = proof === 'fix' ? await findWitnesses(trial, suspects) : null;
  const revised = new Set(hearing ? revisedIn(trial, suspects, hearing) : []);
  const unexcused = suspects.filter(({ test }) => !revised.has(test.id));
  const { broken, flaky } =
    unexcused.length === 0
      ? { broken: [], flaky: [] }
      : await retry(suite, unexcused, { base: base.commit, head: await change.guard() });
  if (broken.length > 0) throw refuse.oldTestsBroken(broken, proof === 'fix');

  const unsteady = [...known, ...idsOf(flaky)];
  const gone = silenced(base.run, green.run).map(({ id }) => id);
  const explained = new Set([...unsteady, ...revised]);
  flags.push(...flag('flaky-test', unsteady));
  flags.push(
    ...flag(
      'test-removed',
      gone.filter((id) => !explained.has(id)),
    ),
  );
  const but = explained.size > 0 ? `, but for ${explained.size} revised or flaky` : '';
  evidence.summary.push(`guard: the old tests pass on the new code${but}`);
  return hearing;
}

function noteOddities({ suite, change, base, green, flags, evidence }: ProofInput): void {
  const { complaint } = green.run;
  const coverage = coverageThatCounts(green.run);
  flags.push(...fileFlags(change.files));
  flags.push(...flag('suite-complains', complaint && !base.run.complaint ? [complaint] : []));

  const lines = Object.entries(changedLines(change.files));
  if (!coverage) {
    evidence.missing.push(
      `line coverage of the change, which this ${suite.runner.name} run does not give`,
    );
  } else {
    flags.push(...flag('untested-lines', untested(change.files, coverage)));
    const ran = lines.flatMap(([path, all]) => all.map((line) => Boolean(coverage[path]?.[line])));
    const share = `${ran.filter(Boolean).length} of ${count(ran.length, 'changed statement')}`;
    if (ran.length > 0) evidence.summary.push(`coverage: tests execute ${share}`);
  }

  const old = new Set(failuresIn(base.run));
  const tolerated = failuresIn(green.run).filter((id) => old.has(id));
  if (tolerated.length > 0) evidence.summary.push(`failing already: ${some(tolerated)}`);
}

/** Says why the change is proven, or throws the refusal. */
async function prove(trial: ProofInput, proof: Proof): Promise<string> {
  const { suite, change, base, green } = trial;
  checkShape(proof, change);
  const hearing = await guardOldTests(trial, proof);
  noteOddities(trial);

  const paths = change.files.map(({ path }) => path);
  const checked = await checkChange(suite, { base: base.commit, head: green.commit, paths });
  trial.evidence.summary.push(...checked.summary);
  trial.flags.push(...checked.flags);

  if (hearing) return proveFix(trial, hearing);
  if (proof === 'tests') return proveTests(trial);
  return proof === 'perf' ? provePerf(trial) : proveRefactor(trial);
}

/** Decides whether `base..head` is proven, by running its tests. */
export function judge(input: JudgeInput, scope: Scope): Promise<GateResult> {
  const { proof, project } = input;
  const flags: Flag[] = [];
  const evidence: Evidence = {
    test_command: project.settings.test_command ?? '',
    test_paths: [],
    red_sha: null,
    witnesses: [],
    summary: [],
    missing: [],
  };

  return unlessUnrunnable(async (): Promise<GateResult> => {
    try {
      const reason = await prove(await begin(input, scope, evidence, flags), proof);
      return { kind: 'judged', verdict: { proven: true, proof, reason, flags, evidence } };
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      const reason = clip(error.message, 11_000);
      return { kind: 'judged', verdict: { proven: false, proof, reason, flags: [], evidence } };
    }
  });
}

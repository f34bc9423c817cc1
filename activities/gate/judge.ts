import { whyUnusable } from '../../rules/gate/baseline.js';
import { changedLines, pathsOf } from '../../rules/gate/change.js';
import { failuresIn, silenced, tally } from '../../rules/gate/compare.js';
import { flag, idsOf, oneOfEach } from '../../rules/gate/flags.js';
import { movedTests } from '../../rules/gate/moved-tests.js';
import { coverageThatCounts } from '../../rules/gate/outcomes.js';
import { Refused, refuse } from '../../rules/gate/refusals.js';
import { clip, count, listSome } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import type { Evidence, GateResult, Proof, Verdict } from '../../schemas/verdict.js';
import type { Scope } from '../process/scope.js';
import { unlessUnrunnable } from './cannot-run.js';
import { ClassifiedChange, validateChange, validateSize } from './change.js';
import { checkChange } from './check.js';
import { noteConditions } from './conditions.js';
import { coverageGaps } from './coverage-gaps.js';
import { installChange, notInstalled, unlessUninstalled } from './dependencies/change.js';
import { flagsForFiles } from './dependencies/flags.js';
import { testsInSource } from './file-parts.js';
import { hiddenChangeFlags } from './hidden-changes.js';
import { type Choice, pickProofs } from './proofs/auto.js';
import { PROVERS, proofsOf } from './proofs/index.js';
import type { ProofInput, Prover, Revision } from './proofs/prover.js';
import { sourceFlags } from './reading/flags.js';
import { changeToRead } from './reading/load.js';
import { retry, runGreen, runGuard } from './regressions.js';
import { repeatIfIdsVary } from './stable-ids.js';
import { CombinedSuite } from './suites/combined.js';
import { suitesNotRun } from './suites/notices.js';

export interface JudgeInput {
  project: Project;
  /** The claim that the activity works under. The gate's worktrees are shared by all callers. */
  name: string;
  base: string;
  head: string;
  proof: Proof;
  /** No landing follows, so the suites that the change does not seem to affect run too. */
  everySuite?: boolean;
}

/** What is known so far, which a refusal keeps. */
interface Findings {
  evidence: Evidence;
  /** The change's own suites that were not run, which may be all that it is refused for. */
  notRun: string[];
}

const MOST_PATHS_NAMED = 30;

async function runBaseAndGreen(
  input: JudgeInput,
  prover: Prover,
  scope: Scope,
  { evidence, notRun }: Findings,
): Promise<ProofInput> {
  const { project } = input;
  const changed = await validateChange(project, input.base, input.head);
  await validateSize(project, input.base, input.head);
  const all = await CombinedSuite.open(project, input.base, scope);
  const paths = changed.map(({ path }) => path);
  const suite = input.everySuite ? all : all.affectedBy(paths);
  evidence.test_command = suite.command;
  const { missing, touched } = await suitesNotRun(suite, input, paths);
  evidence.missing.push(...missing);
  notRun.push(...touched);

  const change = await ClassifiedChange.of(suite, input.base, input.head, changed);
  const baseline = prover.baseline?.(suite, change) ?? suite.baseline(input.base);
  const base = { commit: input.base, run: await baseline };
  evidence.summary.push(`baseline: ${tally(base.run)}`);
  if (whyUnusable(base.run))
    evidence.missing.push('old tests, since none loads and passes on base');
  await change.classify(base.run.testFiles);

  const dependencies = await installChange(suite, change);
  if (dependencies.installed) evidence.summary.push(`environment: ${dependencies.installed}`);
  evidence.missing.push(...notInstalled(dependencies));
  const { flaky, ...green } = await unlessUninstalled(dependencies, () =>
    runGreen(suite, change, base),
  );
  evidence.summary.push(`green: ${tally(green.run)}`);
  await change.classify(green.run.testFiles);
  evidence.test_paths = pathsOf(change.files, 'test', 'helper').slice(0, MOST_PATHS_NAMED);
  return { suite, change, base, green, flaky, dependencies, evidence, flags: [] };
}

/** Refuses a change that breaks an old test, unless the test is flaky or the proof revises it. */
async function guardOldTests(input: ProofInput, prover: Prover): Promise<Revision> {
  const { suite, change, base, green, flags, evidence } = input;
  const failing = await runGuard(suite, change, base, green);
  const flakyInGreen = new Set(idsOf(input.flaky));
  const suspects = failing.filter(({ test }) => !flakyInGreen.has(test.id));

  const revision =
    'revise' in prover
      ? await prover.revise(input, suspects)
      : { revised: [], prove: prover.prove };
  const revised = new Set(revision.revised);
  const unexcused = suspects.filter(({ test }) => !revised.has(test.id));
  const { broken, flaky } =
    unexcused.length === 0
      ? { broken: [], flaky: [] }
      : await retry(suite, unexcused, { base: base.commit, head: await change.guard() });
  if (broken.length > 0) throw refuse.oldTestsBroken(broken, prover === PROVERS.fix);

  const flakyIds = [...flakyInGreen, ...idsOf(flaky)];
  const explained = new Set([...flakyIds, ...revised]);
  const moved = movedTests(base.run, green.run, change.analysis);
  const removed = silenced(base.run, green.run)
    .map(({ id }) => id)
    .filter((id) => !explained.has(id) && !moved.has(id));
  flags.push(...flag('flaky-test', flakyIds), ...flag('test-removed', removed));
  const unguarded = await testsInSource(suite.project, base, change.files);
  if (unguarded.length > 0)
    evidence.missing.push(
      `the old versions of ${listSome(unguarded)}, which macros in the edited source make`,
    );
  const but = explained.size > 0 ? `, but for ${explained.size} revised or flaky` : '';
  evidence.summary.push(`guard: the old tests pass on the new code${but}`);
  return revision;
}

async function addFlagsAndCoverage(input: ProofInput): Promise<void> {
  const { suite, change, base, green, flags, evidence } = input;
  const gaps = await coverageGaps(input);
  const { complaint } = green.run;
  const coverage = coverageThatCounts(green.run);
  flags.push(...flag('suite-complains', complaint && !base.run.complaint ? [complaint] : []));

  const lines = Object.entries(changedLines(change.files));
  if (!coverage || !gaps) {
    evidence.missing.push(
      `line coverage of the change, which this ${suite.name} run does not give`,
    );
  } else {
    flags.push(...flag('untested-lines', [...gaps.source, ...gaps.assertions]));
    if (gaps.unwatched.length > 0) evidence.missing.push(`coverage of ${listSome(gaps.unwatched)}`);
    const ran = lines.flatMap(([path, all]) => all.map((line) => Boolean(coverage[path]?.[line])));
    const share = `${ran.filter(Boolean).length} of ${count(ran.length, 'changed statement')}`;
    if (ran.length > 0 && gaps.unwatched.length === 0)
      evidence.summary.push(`coverage: tests execute ${share}`);
  }

  const old = new Set(failuresIn(base.run));
  const tolerated = failuresIn(green.run).filter((id) => old.has(id));
  if (tolerated.length > 0) evidence.summary.push(`failing already: ${listSome(tolerated)}`);
}

/** Says why the change is proven, or throws the refusal. */
async function prove(input: ProofInput, prover: Prover): Promise<string> {
  const { suite, change, base, green } = input;
  prover.checkFiles?.(change.files);
  const revision = await guardOldTests(input, prover);
  input.flags.push(...(await flagsForFiles(input, prover === PROVERS.dependency)));
  input.flags.push(...flag('still-referenced', change.analysis.dangling));
  // A fix says that it changes behaviour.
  if (prover !== PROVERS.fix) input.flags.push(...(await hiddenChangeFlags(input)));
  await addFlagsAndCoverage(input);
  input.flags.push(...(await sourceFlags(await changeToRead(input))));

  const checked = await checkChange(suite, { base: base.commit, head: green.commit });
  input.evidence.summary.push(...checked.summary);
  input.flags.push(...checked.flags);

  return revision.prove(input);
}

function refused(error: unknown, proof: Proof, evidence: Evidence): Verdict {
  if (!(error instanceof Refused)) throw error;
  return { proven: false, proof, reason: clip(error.message, 11_000), flags: [], evidence };
}

/** Works on a copy of the evidence and the flags, so that another proof can be tried after it. */
async function verdictAs(shared: ProofInput, choice: Choice): Promise<Verdict> {
  const { proof, why, flags = [], prover = PROVERS[proof] } = choice;
  const evidence = structuredClone(shared.evidence);
  const input = { ...shared, evidence, flags: [...shared.flags, ...flags] };
  const chosen = why ? `Judged as "${proof}", since ${why}.` : '';
  if (chosen) evidence.summary.push(`auto: ${chosen}`);
  try {
    const reason = await prove(input, prover);
    return { proven: true, proof, reason, flags: oneOfEach(input.flags), evidence };
  } catch (error) {
    const verdict = refused(error, proof, evidence);
    return { ...verdict, reason: `${verdict.reason}\n${chosen}`.trimEnd() };
  }
}

/** Decides whether `base..head` is proven, by running its tests. */
export function judge(input: JudgeInput, scope: Scope): Promise<GateResult> {
  return repeatIfIdsVary(() => judgeOnce(input, scope));
}

function judgeOnce(input: JudgeInput, scope: Scope): Promise<GateResult> {
  const { proof, project } = input;
  const prover = PROVERS[proof === 'auto' ? 'fix' : proof];
  const evidence: Evidence = {
    test_command: project.settings.test_command ?? '',
    test_paths: [],
    red_sha: null,
    witnesses: [],
    summary: [],
    missing: [],
  };

  const notRun: string[] = [];

  async function decide(): Promise<Verdict> {
    const proofInput = await runBaseAndGreen(input, prover, scope, { evidence, notRun });
    await noteConditions(proofInput);
    const { first, last } =
      proof === 'auto'
        ? pickProofs(proofInput, proofsOf(proofInput.suite.active))
        : { last: { proof } };
    for (const choice of first ?? []) {
      const verdict = await verdictAs(proofInput, choice);
      if (verdict.proven) return verdict;
    }
    return verdictAs(proofInput, last);
  }

  return unlessUnrunnable(async (): Promise<GateResult> => {
    const verdict = await decide().catch((error: unknown) => refused(error, proof, evidence));
    const reason = [verdict.reason, ...(verdict.proven ? [] : notRun.slice(0, 2))].join('\n');
    return { kind: 'judged', verdict: { ...verdict, reason } };
  });
}

import { newlyFailing, noLongerPassing, type Suspect, tally } from '../../rules/gate/compare.js';
import { idsOf } from '../../rules/gate/flags.js';
import { shortId } from '../../rules/gate/format.js';
import { type Outcomes, passes, testFinder } from '../../rules/gate/outcomes.js';
import { Refused, refuse } from '../../rules/gate/refusals.js';
import { clip, listSome } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import type { LandingResult, Verdict } from '../../schemas/verdict.js';
import { changedFiles } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { unlessUnrunnable } from './cannot-run.js';
import { ClassifiedChange, validateChange } from './change.js';
import { checkChange } from './check.js';
import { installChange, unlessUninstalled } from './dependencies/change.js';
import { completed, retry } from './regressions.js';
import { prioritize } from './slot-queue.js';
import { collisionNotice } from './slots.js';
import { repeatIfIdsVary } from './stable-ids.js';
import { CombinedSuite } from './suites/combined.js';

/** A change as it was proven, before any rebase. */
interface ProvenChange {
  change: { base: string; head: string };
  verdict: Verdict | null;
}

export interface LandingInput extends ProvenChange {
  project: Project;
  /** The claim that the activity works under. */
  name: string;
  onto: string;
  /** The proven change, rebased on `onto`. */
  commit: string;
}

interface StackInput extends Pick<LandingInput, 'project' | 'onto'> {
  /** The last of the changes, each rebased on the one before. */
  commit: string;
  changes: ProvenChange[];
  refuseBroken(broken: Suspect[]): Refused;
}

/** Leaves out the tests that one of the changes itself removed, which its reviewer has accepted. */
async function notRemovedBy(
  suite: CombinedSuite,
  changes: ProvenChange[],
  suspects: Suspect[],
): Promise<Suspect[]> {
  let left = suspects;
  for (const { change: range } of changes) {
    if (left.length === 0) break;
    const { base, head } = range;
    const baseline = await suite.baseline(base);
    const changed = await changedFiles(suite.project, base, head);
    const change = await ClassifiedChange.of(suite, base, head, changed);
    await change.classify(baseline.testFiles);

    const green = await suite.whole(await change.green());
    if (green.kind !== 'complete') continue;
    const removed = new Set(idsOf(noLongerPassing(baseline, testFinder(green))).map(shortId));
    left = left.filter(({ test }) => !removed.has(shortId(test.id)));
  }
  return left;
}

function witnessesNotPassing(verdict: Verdict | null, run: Outcomes): Suspect[] {
  return (verdict?.evidence.witnesses ?? []).flatMap(({ test: id }) => {
    const absent = { id, file: '', status: 'passed' as const };
    const test = run.tests.find((one) => shortId(one.id) === id) ?? absent;
    const result = testFinder(run)(test);
    return passes(result) ? [] : [{ test, result, passedBefore: false }];
  });
}

async function land(input: StackInput, scope: Scope): Promise<string> {
  const { project, onto, commit } = input;
  prioritize(scope);
  await validateChange(project, onto, commit);
  const suite = await CombinedSuite.open(project, onto, scope);
  const dependencies = await installChange(suite, { base: onto, head: commit });
  return unlessUninstalled(dependencies, () => testStack(suite, input));
}

async function testStack(suite: CombinedSuite, input: StackInput): Promise<string> {
  const { onto, commit, changes } = input;
  const before = await suite.baseline(onto);
  const run = await completed(suite, { commit: onto, run: before }, await suite.whole(commit));

  const all = [
    ...(await notRemovedBy(suite, changes, noLongerPassing(before, testFinder(run)))),
    ...newlyFailing(before, run),
  ];
  for (const [at, { verdict }] of changes.entries()) {
    const later = changes.slice(at + 1);
    all.push(...(await notRemovedBy(suite, later, witnessesNotPassing(verdict, run))));
  }
  const suspects = [...new Map(all.map((suspect) => [suspect.test.id, suspect])).values()];
  const { broken, flaky, recovered } = await retry(suite, suspects, { base: onto, head: commit });
  if (broken.length > 0) throw input.refuseBroken(broken);
  await suite.cacheAsPassed(commit, recovered);

  const checked = await checkChange(suite, { base: onto, head: commit });
  const flakyIds = flaky.length > 0 ? [`flaky: ${listSome(idsOf(flaky))}`] : [];
  const notice = await collisionNotice(suite.project);
  return [tally(run), ...flakyIds, ...checked.summary, ...(notice ? [notice] : [])].join('; ');
}

/** The whole suite and `check_command` on the tip of several changes, against the baseline of `onto`. */
export function checkStack(input: StackInput, scope: Scope): Promise<LandingResult> {
  return unlessUnrunnable(async (): Promise<LandingResult> => {
    try {
      return { kind: 'passed', summary: await repeatIfIdsVary(() => land(input, scope)) };
    } catch (error) {
      if (error instanceof Refused) return { kind: 'failed', reason: clip(error.message, 11_000) };
      throw error;
    }
  });
}

/** The whole suite on exactly the tree that will land. That run is then the next baseline. */
export function checkLanding(input: LandingInput, scope: Scope): Promise<LandingResult> {
  const isRebased = input.onto !== input.change.base;
  const refuseBroken = isRebased ? refuse.brokenByMerge : refuse.brokenElsewhere;
  return checkStack({ ...input, changes: [input], refuseBroken }, scope);
}

import { join } from 'node:path';
import { whyUnusable } from '../../../rules/gate/baseline.js';
import { isUnder, type Outcomes } from '../../../rules/gate/outcomes.js';
import { Baselines } from '../../../rules/gate/suites/overlap.js';
import type { Project } from '../../../schemas/project.js';
import { withLock } from '../../../state/lock.js';
import { statePaths } from '../../../state/paths.js';
import { readDisposable, store } from '../../../system/files.js';
import type { Scope } from '../../process/scope.js';
import { unlessUnrunnable } from '../cannot-run.js';
import { Suite } from '../suite.js';
import { digest, gateLock } from '../test-checkout.js';
import type { FoundSuites, SuiteSpec } from './detect.js';
import { findSuites } from './find.js';

export type Baseline = (suite: Suite, commit: string) => Promise<Outcomes>;

interface Roster extends FoundSuites {
  unrunnable: SuiteSpec[];
  hasTests: boolean;
}

/** Runs each suite before those below it, and keeps those that add something. */
async function tryEach(
  { specs, fallback }: FoundSuites,
  isListed: boolean,
  baselineOf: (spec: SuiteSpec) => Promise<Outcomes>,
): Promise<{ runs: Baselines<SuiteSpec>; causes: Map<SuiteSpec, string> }> {
  const runs = new Baselines<SuiteSpec>();
  const causes = new Map<SuiteSpec, string>();
  async function attempt(spec: SuiteSpec): Promise<void> {
    const result = await unlessUnrunnable(async () => ({ run: await baselineOf(spec) }));
    const cause = 'run' in result ? whyUnusable(result.run) : result.cause;
    if (cause !== null) causes.set(spec, cause);
    else if ('run' in result) runs.set(spec, result.run);
  }

  const skipped: SuiteSpec[] = [];
  for (const spec of specs) {
    const isDone = runs
      .sharesOf(spec)
      .some(({ suite, passed, isClean }) => suite.runner === spec.runner && passed > 0 && isClean);
    if (isDone && !isListed) skipped.push(spec);
    else await attempt(spec);
  }
  if (isListed) return { runs, causes };

  // The command above fails as it is, so it gives up every package that can run alone.
  const isSplit = specs.some((spec) => runs.needsOwnRun(spec));
  for (const spec of isSplit ? skipped : []) await attempt(spec);
  for (const spec of isSplit ? [] : specs)
    if (runs.gainOf(spec) === 0 && runs.sharesOf(spec).some(({ passed }) => passed > 0))
      runs.delete(spec);

  const isTroubled = (spec: SuiteSpec): boolean =>
    causes.has(spec) || Boolean(runs.get(spec)?.loadFailures.length);
  if (fallback && specs.some((spec) => spec.language === fallback.language && isTroubled(spec))) {
    await attempt(fallback);
    causes.delete(fallback);
    if (specs.every((spec) => runs.gainOf(spec) >= 0)) runs.delete(fallback);
  }
  for (const spec of specs) if (runs.gainOf(spec) < 0) runs.delete(spec);
  return { runs, causes };
}

async function choose(...[found, ...rest]: Parameters<typeof tryEach>): Promise<Roster> {
  const { runs, causes } = await tryEach(found, ...rest);
  const isIdle = ({ isOnlyAbove, folder, language }: SuiteSpec): boolean =>
    Boolean(isOnlyAbove) &&
    [...runs.keys()].some(
      (other) =>
        other.language === language && other.folder !== folder && isUnder(other.folder, folder),
    );
  const unrunnable = [...causes.keys()].filter((spec) => !isIdle(spec) && !runs.covers(spec));
  const leftOut = [
    ...unrunnable.map((spec) => ({ ...spec, why: `they cannot run here: ${causes.get(spec)}` })),
    ...found.leftOut.filter((suite) => !runs.covers(suite)),
  ];

  const hasTests = [...runs.values()].some(({ tests }) => tests.length > 0);
  // With no tests to run, the first failure is reported as that of a single suite would be.
  if (!hasTests && unrunnable[0])
    return { specs: [unrunnable[0]], leftOut: leftOut.slice(1), unrunnable, hasTests };
  const specs = runs
    .needed()
    .filter((spec) => runs.get(spec)?.tests.length || !isIdle(spec))
    .sort((a, b) => found.specs.indexOf(a) - found.specs.indexOf(b));
  return { specs, leftOut, unrunnable, hasTests };
}

/**
 * The suites that run on this machine. Where there are several, their first baselines decide that.
 * One is added once its tools are installed. One that stops running is a fault of the machine, and stays.
 */
export async function rosterOf(
  project: Project,
  commit: string,
  scope: Scope,
  baseline: Baseline,
): Promise<FoundSuites> {
  const found = await findSuites(project, commit);
  const hasFallback = found.specs.some(({ language }) => language === found.fallback?.language);
  if (found.specs.length + found.leftOut.length === 1 && !hasFallback) return found;

  const open = (spec: SuiteSpec) => Suite.open(project, commit, scope, spec);
  async function toolsOf(specs: SuiteSpec[]): Promise<string> {
    const prints: (string | null)[] = [];
    for (const spec of specs) {
      const suite = await unlessUnrunnable(() => open(spec));
      prints.push(suite instanceof Suite ? suite.tools.fingerprint : null);
    }
    return digest(prints);
  }

  const name = `roster-${digest(found, project.settings.setup_command)}`;
  const file = join(statePaths(project.stateDir).cache, 'gate', name);
  async function decide(): Promise<FoundSuites> {
    const stored = await readDisposable<Roster & { tools: string }>(file);
    if (stored && stored.tools === (await toolsOf(stored.unrunnable))) return stored;

    const isListed = Boolean(project.settings.suites?.length);
    const fresh = await choose(found, isListed, async (spec) => baseline(await open(spec), commit));
    const losesOne = stored?.specs.some(({ name }) =>
      fresh.unrunnable.some((spec) => spec.name === name),
    );
    const roster = stored && losesOne ? stored : fresh;
    if (roster.hasTests) await store(file, { ...roster, tools: await toolsOf(roster.unrunnable) });
    return roster;
  }
  return withLock(gateLock(project, name), decide, scope.signal);
}

import { join } from 'node:path';
import { whyUnusable } from '../../../rules/gate/baseline.js';
import { isUnder, type Outcomes, passes } from '../../../rules/gate/outcomes.js';
import { languageOfCode } from '../../../rules/gate/suites/languages.js';
import { owns, type SuitePlace } from '../../../rules/gate/suites/scope.js';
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

/** Whether these runs have the package's tests already, as a workspace's own command may. */
function isCovered({ folder, language }: SuitePlace, runs: Map<SuiteSpec, Outcomes>): boolean {
  const isIts = (file: string): boolean =>
    isUnder(file, folder) && languageOfCode(file) === language;
  return [...runs].some(
    ([spec, { tests, loadFailures }]) =>
      isUnder(folder, spec.folder) &&
      tests.some((test) => passes(test) && isIts(test.file)) &&
      !loadFailures.some(({ path }) => isIts(path)),
  );
}

/** Each suite is tried before those below it. */
async function tryEach(
  found: FoundSuites,
  isListed: boolean,
  baselineOf: (spec: SuiteSpec) => Promise<Outcomes>,
): Promise<FoundSuites & { hasTests: boolean }> {
  const runs = new Map<SuiteSpec, Outcomes>();
  const failed: (SuiteSpec & { why: string })[] = [];
  for (const spec of found.specs) {
    if (!isListed && isCovered(spec, runs)) continue;
    const result = await unlessUnrunnable(async () => ({ run: await baselineOf(spec) }));
    const why = 'run' in result ? whyUnusable(result.run) : result.cause;
    if (why !== null) failed.push({ ...spec, why: `they cannot run here: ${why}` });
    else if ('run' in result) runs.set(spec, result.run);
  }

  const tried = [...runs.keys()];
  const hasTests = [...runs.values()].some(({ tests }) => tests.length > 0);
  const leftOut = [...failed, ...found.leftOut].filter((suite) => !isCovered(suite, runs));
  // With no tests to run, the first failure is reported as that of a single suite would be.
  if (!hasTests && failed[0])
    return {
      specs: found.specs.filter(({ name }) => name === failed[0]?.name),
      leftOut: leftOut.slice(1),
      hasTests,
    };

  const hasOwn = ([spec, { tests }]: [SuiteSpec, Outcomes]): boolean =>
    tests.length === 0 || tests.some(({ file }) => owns(spec, file, tried));
  return { specs: [...runs].filter(hasOwn).map(([spec]) => spec), leftOut, hasTests };
}

/**
 * The suites that run on this machine. Where there are several, their first baselines decide that for
 * the whole run: one that stops running later is a fault of the machine, and is never dropped.
 */
export async function rosterOf(
  project: Project,
  commit: string,
  scope: Scope,
  baseline: Baseline,
): Promise<FoundSuites> {
  const found = await findSuites(project, commit);
  if (found.specs.length + found.leftOut.length === 1) return found;

  const name = `suites-${digest(found, project.settings.setup_command)}`;
  const file = join(statePaths(project.stateDir).cache, 'gate', name);
  async function decide(): Promise<FoundSuites> {
    const stored = await readDisposable<FoundSuites>(file);
    if (stored) return stored;

    const isListed = Boolean(project.settings.suites?.length);
    const { hasTests, ...roster } = await tryEach(found, isListed, async (spec) =>
      baseline(await Suite.open(project, commit, scope, spec), commit),
    );
    if (hasTests) await store(file, roster);
    return roster;
  }
  return withLock(gateLock(project, name), decide, scope.signal);
}

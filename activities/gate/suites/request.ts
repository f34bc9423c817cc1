// Divides a request among several suites, and trims what each one answers.
import type { Watch } from '../../../rules/gate/outcomes.js';
import { mayRun, owns } from '../../../rules/gate/suites/scope.js';
import type { Selection, SuiteResult } from '../runners/runner.js';
import type { Suite, SuiteOptions } from '../suite.js';
import type { SuiteSpec } from './detect.js';

/** Undefined if the suite has none of the tests. */
export function selectionFor(
  { spec }: Suite,
  only: Selection | null,
  all: SuiteSpec[],
): Selection | null | undefined {
  if (!only || only.files.length === 0) return only;
  const files = only.files.filter((file) => mayRun(spec, file, all));
  return files.length > 0 ? { ...only, files } : undefined;
}

/** A suite watches its language in every folder, since its tests may run another package's code. */
export function watchFor<T>(suite: Suite, watch: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(watch).filter(([path]) => suite.isCode(path)));
}

export function optionsFor(suite: Suite, options: SuiteOptions): SuiteOptions {
  const { watch, mutant, screen } = options;
  // The results of a screen go by position, so a suite tries all of it or none.
  const canScreen = screen?.every((trial) => suite.isCode(trial.mutant.path));
  return {
    ...options,
    watch: watch && suite.tools.givesCoverage ? watchFor(suite, watch) : undefined,
    mutant: mutant && suite.isCode(mutant.path) ? mutant : undefined,
    screen: canScreen ? screen : undefined,
  };
}

/** Without the tests that belong to another suite, and with its name on a failure to run. */
export function ownPart({ spec }: Suite, result: SuiteResult, all: SuiteSpec[]): SuiteResult {
  if (result.kind !== 'complete') return { ...result, cause: `${spec.name}: ${result.cause}` };
  const isOwn = (file: string): boolean => owns(spec, file, all);
  return {
    ...result,
    tests: result.tests.filter(({ file }) => isOwn(file)),
    testFiles: result.testFiles.filter(isOwn),
    loadFailures: result.loadFailures
      .filter(({ path }) => isOwn(path))
      .map(({ path, message }) => ({ path: path || spec.folder, message })),
  };
}

/** The watched files that none of these suites gives coverage of. */
export function unwatchedBy(suites: Suite[], watch: Watch = {}): string[] {
  return Object.keys(watch).filter(
    (path) => !suites.some((suite) => suite.tools.givesCoverage && suite.isCode(path)),
  );
}

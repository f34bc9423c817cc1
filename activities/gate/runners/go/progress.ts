import type { ProcessResult } from '../../../process/run.js';
import type { GoTest, PackageRun } from './events.js';
import type { GoPackage } from './packages.js';
import type { Dropped } from './uncompiled.js';

/** What is known of a package so far, over one or more runs. */
export interface PackageProgress extends GoPackage {
  /** The file of each test function. */
  homes: Map<string, string>;
  /** The tests to run; null for all. */
  wanted: string[] | null;
  finished: GoTest[];
  dropped: Dropped[];
  /** Why it did not compile or start. */
  failure?: string;
  /** It failed, though none of its tests did. */
  complaint?: string;
}

/** Records a run of the package, and says whether it must run again for tests that it never reached. */
export function recordRun(
  progress: PackageProgress,
  run: PackageRun | undefined,
  { ending, stderr }: ProcessResult,
): boolean {
  const stalled = ending === 'stopped';
  if (!run && stalled) return true;
  const { state = 'failed', tests = [], output = '' } = run ?? {};
  const cutShort = state === 'running' && stalled ? 'hung' : 'crashed';

  const ended = tests.filter((test) => test.state !== 'running' && test.state !== 'paused');
  // Tests that ran beside one that panicked are not to blame.
  const panicked = ended.some((test) => test.state === 'failed' && test.panicked);
  const blamed = tests
    .filter((test) => test.state === 'running' && !panicked)
    .map((test): GoTest => ({ ...test, state: cutShort, output: `${cutShort}\n${test.output}` }));
  progress.finished.push(...ended, ...blamed);
  if (panicked || blamed.length > 0) return true;

  if (state !== 'passed' && !progress.finished.some(isBad)) {
    // Before Go 1.24, a package that does not compile is reported on stderr alone.
    const report = `${cutShort === 'hung' ? 'hung outside any test\n' : ''}${output}\n${stderr}`;
    progress[progress.finished.length > 0 ? 'complaint' : 'failure'] = report;
  }
  return false;
}

/** False if every test that was asked for has ended, or does not compile. */
export function hasMoreToRun({ wanted, finished, dropped }: PackageProgress): boolean {
  const done = new Set([
    ...finished.map(({ name }) => name),
    ...dropped.flatMap(({ names }) => names),
  ]);
  return wanted?.some((name) => !done.has(name)) ?? true;
}

function isBad({ state }: GoTest): boolean {
  return state !== 'passed' && state !== 'skipped';
}

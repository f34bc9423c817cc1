import { fails, type Outcomes } from '../../rules/gate/outcomes.js';
import type { Selection, SuiteResult } from './runners/runner.js';

type Run = (only: Selection | null) => Promise<SuiteResult>;

/** A flaky test seldom fails this many more times in a row. */
const REPEATS = 2;

/** A test, or with no id a file that does not load. */
interface Failure {
  id: string | null;
  file: string;
}

function failuresOf({ tests, loadFailures }: Outcomes): Failure[] {
  return [...tests.filter(fails), ...loadFailures.map(({ path }) => ({ id: null, file: path }))];
}

/** Runs them again, and gives those that still fail, or with `failing` false those that do not. */
async function tryAgain(run: Run, failures: Failure[], failing: boolean): Promise<Failure[]> {
  if (failures.length === 0) return [];
  const ids = failures.flatMap(({ id }) => id ?? []);
  const files = [...new Set(failures.map(({ file }) => file))];
  // A folder that does not load cannot be selected.
  const inFiles = failures.every(({ id, file }) => id !== null || /\.\w+$/.test(file));
  const result = await run({ files: inFiles ? files : [], ids });
  if (result.kind !== 'complete') return [];
  const failed = new Set(failuresOf(result).map(({ id, file }) => id ?? file));
  return failures.filter(({ id, file }) => failed.has(id ?? file) === failing);
}

/**
 * Runs the tests with probes. Code that reads bytecode, as numba does, may fail on a probe: if any
 * test fails only with probes, the outcomes are those of a run without them.
 */
export async function undoProbeFailures(
  only: Selection | null,
  watched: string[],
  { probed, plain }: { probed: Run; plain: Run },
  failingAnyway: ReadonlySet<string>,
): Promise<SuiteResult> {
  const result = await probed(only);
  if (watched.length === 0) return result;

  if (result.kind === 'complete') {
    const unexpected = failuresOf(result).filter(({ id, file }) => !failingAnyway.has(id ?? file));
    let suspects = await tryAgain(plain, unexpected, false);
    for (let round = 0; round < REPEATS; round++) suspects = await tryAgain(probed, suspects, true);
    if (suspects.length === 0) return result;
  }

  const without = await plain(only);
  if (without.kind !== 'complete') return without;
  const coverage = (result.kind === 'complete' && result.coverage) || {};
  const unwatched = watched.map((path) => ({ path, lines: null, why: 'probes-fail' as const }));
  return { ...without, coverage, unwatched };
}

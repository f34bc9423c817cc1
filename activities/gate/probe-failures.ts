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
 * test fails only with probes, the result is that of a run without them.
 */
export async function undoProbeFailures(
  only: Selection | null,
  { probed, plain }: { probed: Run; plain: Run },
): Promise<SuiteResult> {
  const result = await probed(only);
  if (result.kind !== 'complete') return plain(only);

  let suspects = await tryAgain(plain, failuresOf(result), false);
  for (let round = 0; round < REPEATS; round++) suspects = await tryAgain(probed, suspects, true);
  return suspects.length > 0 ? plain(only) : result;
}

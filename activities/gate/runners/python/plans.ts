import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Mutant } from '../../../../rules/gate/analysis.js';
import type { Environment } from '../../../process/environment.js';
import type { SuiteRequest, TestCheckout } from '../runner.js';
import { mostBytes } from './limits.js';
import type { RunLog } from './run-log.js';

/** Below this many tests, starting xdist's workers costs more than it saves. */
const FEW_TESTS = 50;

const switchFor = ({ index, path }: Mutant): string => `${index}:${path}`;

/** Writes what the plugin and the probes are to do, and gives the variables that lead them to it. */
export async function writePlans(
  log: RunLog,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<Environment> {
  const { only, watch, mutant, screen = [], survey = false, hashSeed } = request;
  const [plan, probes] = [join(checkout.scratch, 'plan'), join(checkout.scratch, 'probes')];
  const isRestart = log.steps > 0;
  const seeded = hashSeed !== undefined && !process.env.PYTHONHASHSEED;
  const selection = {
    files: only?.files.length ? only.files : null,
    ids: only?.ids ?? null,
    serial: screen.length > 0 || (only?.ids?.length ?? Infinity) < FEW_TESTS,
    done: [...log.tests.keys()],
    unloadable: [...log.loadFailures.keys()],
    repeat: isRestart ? null : (request.repeat ?? null),
    seeded,
    beforeImport: request.beforeImport ?? false,
    untimed: request.untimed ?? false,
    trials: (isRestart ? [] : screen).map(({ mutant, ids }) => ({
      mutant: switchFor(mutant),
      ids,
    })),
    hangSeconds: Math.ceil(request.hangSeconds),
    mostBytes: mostBytes(),
  };
  const mutants: Record<string, number[]> = {};
  for (const { path, index } of mutant ? [mutant] : screen.map((trial) => trial.mutant)) {
    mutants[path] = [...(mutants[path] ?? []), index];
  }
  // Ids start from here and not from the package, so that they differ between packages.
  const target = join(checkout.root, checkout.project.target.subfolder);
  const paths = { log: log.path, target, scratch: checkout.scratch };
  await writeFile(plan, JSON.stringify({ ...paths, ...selection }));
  await writeFile(probes, JSON.stringify({ ...paths, watch: watch ?? {}, mutants, survey }));

  return {
    PYTEST_PLUGINS: ['cih_gate.for_pytest.plugin', process.env.PYTEST_PLUGINS]
      .filter(Boolean)
      .join(','),
    CIH_PYTHON_PLAN: plan,
    CIH_PYTHON_PROBES: watch || mutant || screen.length > 0 ? probes : '',
    CIH_PYTHON_MUTANT: mutant ? switchFor(mutant) : '',
    CIH_PYTHON_TEST: '',
    ...(seeded && { PYTHONHASHSEED: String(hashSeed) }),
  };
}

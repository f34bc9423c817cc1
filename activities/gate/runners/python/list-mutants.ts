import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ListedMutant } from '../../../../rules/gate/mutants.js';
import { CannotRun } from '../../cannot-run.js';
import { launch, outputTail } from '../../launch.js';
import type { TestCheckout } from '../runner.js';
import { type Interpreter, SUPPORT } from './interpreter.js';

/** Runs outside the tree, so that no file of the change can stand in for a standard module. */
export async function listMutants(
  python: Interpreter,
  lines: Record<string, number[]>,
  checkout: TestCheckout,
): Promise<ListedMutant[]> {
  const [from, to] = [join(checkout.scratch, 'lines'), join(checkout.scratch, 'mutants')];
  await writeFile(from, JSON.stringify(lines));
  const result = await launch(checkout, {
    argv: [python.executable, '-BS', '-m', 'cih_gate.mutants', from, to],
    cwd: checkout.scratch,
    env: { PYTHONPATH: SUPPORT, CIH_PYTHON_TREE: checkout.root },
    timeoutSeconds: 600,
  });
  if (result.exitCode === 0) return JSON.parse(await readFile(to, 'utf8'));
  throw new CannotRun(`${python.executable} could not list mutants:\n${outputTail(result)}`);
}

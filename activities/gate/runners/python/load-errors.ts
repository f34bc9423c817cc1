import type { Environment } from '../../../process/environment.js';
import { launch } from '../../launch.js';
import type { TestCheckout } from '../runner.js';
import { removeBytecode } from './environment.js';
import type { Interpreter } from './interpreter.js';

const IMPORT_SECONDS = 30;

/** Each file gets a process of its own, since a circular import fails only from some starting points. */
export async function loadErrors(
  python: Interpreter,
  env: Environment,
  paths: string[],
  checkout: TestCheckout,
): Promise<Record<string, string>> {
  await removeBytecode(checkout.root);
  const errors: Record<string, string> = {};
  for (const path of paths) {
    const { exitCode, stderr } = await launch(checkout, {
      argv: [python.executable, '-m', 'cih_gate.load', `${checkout.root}/${path}`],
      env,
      timeoutSeconds: IMPORT_SECONDS,
    });
    if (exitCode !== 0) errors[path] = stderr.trim().split('\n').at(-1) || 'it does not finish';
  }
  return errors;
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../../schemas/errors.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import { runTool } from '../process/run.js';
import type { Scope } from '../process/scope.js';

const found = new Map<string, string>();

/** What `{python}` stands for: the interpreter itself, as a version manager's shim takes time. */
export async function pythonFor(
  { project, problem }: EvaluationContext,
  scope: Scope,
): Promise<string> {
  if (!Object.values(problem.entrypoints).some((command) => command?.includes('{python}')))
    return '';
  const { root } = project.target;
  const known = found.get(root);
  if (known) return known;

  const own = ['.venv', 'venv'].map((name) => join(root, name, 'bin', 'python'));
  const cwd = existsSync(root) ? root : '/';
  for (const python of [...own.filter((path) => existsSync(path)), 'python3', 'python']) {
    const argv = [python, '-B', '-c', 'import sys; print(sys.executable)'];
    const { exitCode, stdout } = await runTool({ argv, cwd, timeoutSeconds: 120 }, scope);
    if (exitCode !== 0) continue;
    found.set(root, stdout.trim());
    return stdout.trim();
  }
  throw new BadInput(`the problem in ${root} uses {python}, and there is none on PATH; install it`);
}

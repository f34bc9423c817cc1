import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../../schemas/errors.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import { realPython } from '../process/real-python.js';
import type { Scope } from '../process/scope.js';

const found = new Map<string, string>();

function virtualEnvironments(root: string): string[] {
  return ['.venv', 'venv']
    .map((name) => join(root, name, 'bin'))
    .filter((path) => existsSync(path));
}

/** The programs that are installed in a problem's folder. The sandbox does not hide them. */
export function installedPrograms(root: string): string[] {
  const npm = join(root, 'node_modules', '.bin');
  return [...virtualEnvironments(root), ...(existsSync(npm) ? [npm] : [])];
}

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

  const own = virtualEnvironments(root).map((folder) => join(folder, 'python'));
  const cwd = existsSync(root) ? root : '/';
  for (const python of [...own.filter((path) => existsSync(path)), 'python3', 'python']) {
    const real = await realPython(python, cwd, scope);
    if (real === null) continue;
    found.set(root, real);
    return real;
  }
  throw new BadInput(`the problem in ${root} uses {python}, and there is none on PATH; install it`);
}

import { existsSync } from 'node:fs';
import { mkdir, readdir, realpath, rm, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { shellWord } from '../../../../rules/text.js';
import { statePaths } from '../../../../state/paths.js';
import { onPath } from '../../../../system/on-path.js';
import type { Environment } from '../../../process/environment.js';
import type { TestCheckout } from '../runner.js';
import { type Interpreter, SUPPORT } from './interpreter.js';

/** Moving one of these forward would also swap the user's other tools for the system's. */
const SYSTEM_FOLDER = /^(\/usr(\/local)?|\/opt\/homebrew)?\/bin$/;
const SHIMMED = [
  'python',
  'python3',
  'pytest',
  'py.test',
  'django-admin',
  'coverage',
  'uv',
  'poetry',
  'pdm',
];

function importRoots({ cwd }: TestCheckout): string[] {
  const src = join(cwd, 'src');
  // A `src` that is itself a package is imported from the root.
  return existsSync(src) && !existsSync(join(src, '__init__.py')) ? [cwd, src] : [cwd];
}

function prepend(folders: string[], to: string | undefined): string {
  return [...folders, ...(to ? [to] : [])].join(delimiter);
}

/** Makes any Python that a command starts import the tree under test. */
export async function pythonEnvironment(
  python: Interpreter,
  checkout: TestCheckout,
): Promise<Environment> {
  const { stateDir, target } = checkout.project;
  const bin = dirname(python.executable);
  const path = prepend(SYSTEM_FOLDER.test(bin) ? [] : [bin], process.env.PATH);
  const { packages } = checkout;
  return {
    // Last, so that `python` stays the user's.
    PATH: packages ? prepend([path], join(packages, 'bin')) : path,
    CIH_PYTHON_PACKAGES: packages ?? '',
    PYTHONPATH: prepend([SUPPORT, ...importRoots(checkout)], process.env.PYTHONPATH),
    PYTHONDONTWRITEBYTECODE: '1',
    PYTHONPYCACHEPREFIX: '',
    CIH_PYTHON_TREE: checkout.root,
    CIH_PYTHON_TARGET: target.root,
    CIH_PYTHON_WORKTREES: await realpath(statePaths(stateDir).worktrees),
    CIH_PYTHON_PROBES: '',
  };
}

/** A recipe such as `PYTHONPATH=src pytest` would lose the plugin; these put it back on the path. */
export async function withShims(env: Environment, checkout: TestCheckout): Promise<Environment> {
  const shims = join(checkout.scratch, 'bin');
  await mkdir(shims, { recursive: true });
  const [support, ours] = [SUPPORT, env.PYTHONPATH ?? ''].map(shellWord);

  for (const name of SHIMMED) {
    const real = await onPath(name, env);
    if (!real) continue;
    const script = [
      '#!/bin/sh',
      `case ":$PYTHONPATH:" in *:${support}:*) ;;`,
      `*) export PYTHONPATH=${support}:"$PYTHONPATH":${ours} ;; esac`,
      `exec ${shellWord(real)} "$@"`,
    ];
    await writeFile(join(shims, name), `${script.join('\n')}\n`, { mode: 0o755 });
  }
  return { ...env, PATH: [shims, env.PATH].join(delimiter) };
}

/** Python trusts bytecode if the source has the same size and second, which two commits may. */
export async function removeBytecode(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    const path = join(folder, name);
    if (name === '__pycache__') await rm(path, { recursive: true, force: true });
    else if (!['.git', 'node_modules', 'site-packages'].includes(name)) await removeBytecode(path);
  }
}

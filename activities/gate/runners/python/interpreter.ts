import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { foldersAbove } from '../../../../rules/gate/paths.js';
import { homeFolder, packageFile } from '../../../../system/paths.js';
import { launch } from '../../launch.js';
import type { TestCheckout } from '../runner.js';

export const SUPPORT = packageFile('activities', 'gate', 'runners', 'python', 'support');

const PROBE_SECONDS = 120;

export type Framework = 'pytest' | 'django' | 'unittest';

export interface Interpreter {
  executable: string;
  version: [number, number, number];
  has: Framework[];
  /** It is of the project's environment or the active one, and not just on PATH. */
  isChosen: boolean;
  installed: string[];
}

const pythonIn = (environment: string): string => join(environment, 'bin', 'python');
const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

/** Poetry names an environment for the path of its project, so it is asked in the target. */
async function poetryEnvironments(checkout: TestCheckout, home: string): Promise<string[]> {
  const manifest = await textOf(join(home, 'pyproject.toml'));
  if (!existsSync(join(home, 'poetry.lock')) && !manifest.includes('[tool.poetry')) return [];
  const argv = ['poetry', 'env', 'info', '--path'];
  const spec = { argv, cwd: home, timeoutSeconds: PROBE_SECONDS };
  const { exitCode, stdout } = await launch(checkout, spec);
  return exitCode === 0 && stdout.trim() ? [stdout.trim()] : [];
}

async function condaEnvironments(home: string): Promise<string[]> {
  const file =
    (await textOf(join(home, 'environment.yml'))) || (await textOf(join(home, 'environment.yaml')));
  const name = /^name:\s*["']?([^\s"'#]+)/m.exec(file)?.[1];
  if (!name) return [];
  const known = await textOf(join(homeFolder(), '.conda', 'environments.txt'));
  return known.split('\n').filter((folder) => basename(folder) === name);
}

/** The project's own environments come first, then the active one, then whatever is on PATH. */
async function* candidates(checkout: TestCheckout): AsyncGenerator<string> {
  const { root } = checkout.project.target;
  const folder = relative(checkout.root, checkout.cwd);
  const home = join(root, folder);
  // The members of a workspace share an environment that is above them.
  const upwards = ['', ...foldersAbove(`${folder}/`)].reverse();
  const { UV_PROJECT_ENVIRONMENT, VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  const names = [UV_PROJECT_ENVIRONMENT, '.venv', 'venv', 'env', '.conda', '.pixi/envs/default'];
  const present = (folders: (string | undefined)[]): string[] =>
    folders.flatMap((folder) => (folder && existsSync(pythonIn(folder)) ? [pythonIn(folder)] : []));

  for (const place of new Set(
    [checkout.root, root].flatMap((top) => upwards.map((up) => join(top, up))),
  )) {
    yield* present(names.map((name) => name && resolve(place, name)));
  }
  yield* present(await poetryEnvironments(checkout, home));
  yield* present(await condaEnvironments(home));
  yield* present([VIRTUAL_ENV, CONDA_PREFIX]);
  yield* ['python', 'python3'];
}

async function describe(python: string, checkout: TestCheckout): Promise<Interpreter | null> {
  const argv = [python, '-B', join(SUPPORT, 'describe_python.py')];
  const spec = { argv, timeoutSeconds: PROBE_SECONDS, tailBytes: 1_000_000 };
  const { exitCode, stdout } = await launch(checkout, spec);
  const line = stdout.split('\n').findLast((one) => one.startsWith('{"executable"'));
  const found: Interpreter | null = exitCode === 0 && line ? JSON.parse(line) : null;
  const isUsable = found && found.version[0] === 3 && found.version[1] >= 8;
  return isUsable ? { ...found, isChosen: isAbsolute(python) } : null;
}

const recent = new LRUCache<string, Interpreter>({ max: 100, ttl: 60_000 });

/** Saves a start of Python for each gate that closely follows another. */
async function describeCached(
  python: string,
  framework: Framework,
  checkout: TestCheckout,
): Promise<Interpreter | null> {
  const key = JSON.stringify([python, framework, checkout.cwd, process.env.PATH]);
  const cached = recent.get(key);
  if (cached) return cached;

  const found = await describe(python, checkout);
  if (found?.has.includes(framework)) recent.set(key, found);
  return found;
}

export interface InterpreterSearch {
  framework: Framework;
  /** The first that has the framework. */
  found: Interpreter | null;
  /** Those before it that do not. */
  without: Interpreter[];
}

export async function findInterpreter(
  framework: Framework,
  checkout: TestCheckout,
): Promise<InterpreterSearch> {
  const without: Interpreter[] = [];
  for await (const python of candidates(checkout)) {
    const found = await describeCached(python, framework, checkout);
    if (found?.has.includes(framework)) return { framework, found, without };
    if (found) without.push(found);
  }
  return { framework, found: null, without };
}

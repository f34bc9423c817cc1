import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { homeFolder, packageFile } from '../../../../system/paths.js';
import { launch } from '../../launch.js';
import type { TestCheckout } from '../runner.js';

export const SUPPORT = packageFile('activities', 'gate', 'runners', 'pytest', 'python');

const PROBE_SECONDS = 120;
const REMEMBERED_MS = 60_000;

export interface Interpreter {
  executable: string;
  version: [number, number, number];
  hasPytest: boolean;
  installed: string[];
}

const pythonIn = (environment: string): string => join(environment, 'bin', 'python');
const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');

/** Poetry names an environment for the path of its project, so it is asked in the target. */
async function poetrys(site: TestCheckout, home: string): Promise<string[]> {
  const manifest = await textOf(join(home, 'pyproject.toml'));
  if (!existsSync(join(home, 'poetry.lock')) && !manifest.includes('[tool.poetry')) return [];
  const argv = ['poetry', 'env', 'info', '--path'];
  const { exitCode, stdout } = await launch(site, {
    argv,
    cwd: home,
    timeoutSeconds: PROBE_SECONDS,
  });
  return exitCode === 0 && stdout.trim() ? [stdout.trim()] : [];
}

async function condas(home: string): Promise<string[]> {
  const file =
    (await textOf(join(home, 'environment.yml'))) || (await textOf(join(home, 'environment.yaml')));
  const name = /^name:\s*["']?([^\s"'#]+)/m.exec(file)?.[1];
  if (!name) return [];
  const known = await textOf(join(homeFolder(), '.conda', 'environments.txt'));
  return known.split('\n').filter((folder) => basename(folder) === name);
}

/** The project's own environments come first, then the active one, then whatever is on PATH. */
async function* candidates(site: TestCheckout): AsyncGenerator<string> {
  const { root, subfolder } = site.project.target;
  const home = join(root, subfolder);
  const { UV_PROJECT_ENVIRONMENT, VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  const names = [UV_PROJECT_ENVIRONMENT, '.venv', 'venv', 'env', '.conda', '.pixi/envs/default'];
  const present = (folders: (string | undefined)[]): string[] =>
    folders.flatMap((folder) => (folder && existsSync(pythonIn(folder)) ? [pythonIn(folder)] : []));

  for (const folder of new Set([site.cwd, site.root, home, root])) {
    yield* present(names.map((name) => name && resolve(folder, name)));
  }
  yield* present(await poetrys(site, home));
  yield* present(await condas(home));
  yield* present([VIRTUAL_ENV, CONDA_PREFIX]);
  yield* ['python', 'python3'];
}

async function describe(python: string, site: TestCheckout): Promise<Interpreter | null> {
  const argv = [python, '-B', join(SUPPORT, 'describe_python.py')];
  const tailBytes = 1_000_000;
  const { exitCode, stdout } = await launch(site, {
    argv,
    timeoutSeconds: PROBE_SECONDS,
    tailBytes,
  });
  const line = stdout.split('\n').findLast((one) => one.startsWith('{"executable"'));
  const found: Interpreter | null = exitCode === 0 && line ? JSON.parse(line) : null;
  return found && found.version[0] === 3 && found.version[1] >= 8 ? found : null;
}

const recent = new Map<string, { found: Interpreter; at: number }>();

/** Gates that follow one another would each start Python only to hear the same. */
async function describeLately(python: string, site: TestCheckout): Promise<Interpreter | null> {
  for (const [key, { at }] of recent) if (Date.now() - at > REMEMBERED_MS) recent.delete(key);
  const key = JSON.stringify([python, site.cwd, process.env.PATH]);
  const known = recent.get(key);
  if (known) return known.found;

  const found = await describe(python, site);
  if (found?.hasPytest) recent.set(key, { found, at: Date.now() });
  return found;
}

/** The first that has pytest, if any does, and those that were passed over for lack of it. */
export async function findInterpreter(
  site: TestCheckout,
): Promise<{ found: Interpreter | null; lacking: Interpreter[] }> {
  const lacking: Interpreter[] = [];
  for await (const python of candidates(site)) {
    const found = await describeLately(python, site);
    if (found?.hasPytest) return { found, lacking };
    if (found) lacking.push(found);
  }
  return { found: null, lacking };
}

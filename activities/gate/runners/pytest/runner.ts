import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../../rules/text.js';
import { CannotRun } from '../../cannot-run.js';
import { pipInstaller } from '../python/dependencies/install.js';
import { pythonEnvironment, withShims } from '../python/environment.js';
import { findInterpreter, type Interpreter } from '../python/interpreter.js';
import { listMutants } from '../python/list-mutants.js';
import { loadErrors } from '../python/load-errors.js';
import { pythonReplayer } from '../python/replayer.js';
import { runPytest } from '../python/run.js';
import type { PackageView, Runner, TestCheckout, Toolchain } from '../runner.js';

const OWN_SETTINGS = /^(\.?pytest\.(ini|toml)|conftest\.py)$/;
const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|requirements.*\.txt)$/;
const OTHER_MANIFEST = /^(package\.json|go\.mod|pom\.xml|build\.gradle(\.kts)?)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;

async function detects({ files, settings }: PackageView): Promise<boolean> {
  const command = settings.test_command ?? '';
  if (/\bpy\.?test\b/.test(command)) return true;
  if (/\b(vitest|jest|go test|mvnw?|gradlew?|npm|pnpm|yarn|junit)\b/i.test(command)) return false;

  const has = (pattern: RegExp): boolean => files.some((path) => pattern.test(path));
  if (has(OWN_SETTINGS)) return true;
  return has(OTHER_MANIFEST) ? has(MANIFEST) && has(TEST_FILE) : has(/\.py$/);
}

function howToGetPytest({ cwd }: TestCheckout, withoutPytest: Interpreter[]): string {
  if (withoutPytest.length === 0)
    return 'No Python 3.8 or later was found; install one, or activate it.';
  const tried = [...new Set(withoutPytest.map(({ executable }) => executable))].join(', ');
  const advice = existsSync(join(cwd, 'uv.lock'))
    ? 'Run "uv sync" in the target'
    : existsSync(join(cwd, 'poetry.lock'))
      ? 'Run "poetry install" in the target'
      : "Install it in the project's environment, or activate one that has it";
  return `pytest is not installed for ${tried}. ${advice}, or give a setup_command that makes a .venv.`;
}

async function locate(checkout: TestCheckout): Promise<Toolchain> {
  const custom = checkout.project.settings.test_command;
  const { found, withoutPytest } = await findInterpreter(checkout);
  // A command of the user's may bring its own pytest, as `uv run` does.
  const python = found ?? (custom ? withoutPytest[0] : undefined);
  if (!python) throw new CannotRun(howToGetPytest(checkout, withoutPytest));

  const executable = python.executable.replace(`${checkout.cwd}/`, './');
  const command = custom ?? `${shellWord(executable)} -m pytest`;
  const env = await pythonEnvironment(python, checkout);
  const inherited = Object.entries(process.env).filter(([name]) => /^PY(THON|TEST)/.test(name));
  const location = python.executable.replace(checkout.root, '');
  const [skipped] = found && !custom ? withoutPytest : [];

  return {
    command,
    fingerprint: JSON.stringify([location, python.version, python.installed, inherited.sort()]),
    env,
    installer: pipInstaller(python),
    replayer: pythonReplayer(python, command, env),
    warnings: skipped ? [`${skipped.executable} has no pytest, so ${executable} is used.`] : [],
    run: async (request, checkout) =>
      runPytest({ command, env: custom ? await withShims(env, checkout) : env }, request, checkout),
    givesCoverage: true,
    loadErrors: (paths, checkout) => loadErrors(python, env, paths, checkout),
    mutants: (lines, checkout) => listMutants(python, lines, checkout),
  };
}

export const pytest: Runner = {
  name: 'pytest',
  language: 'Python',
  conventions: {
    // The repo's own settings decide what is collected, and each run reports it.
    tests: [],
    testFolders: [],
    settings: [
      '**/{pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,pyproject.toml,tox.ini,setup.cfg}',
      '**/{.coveragerc,noxfile.py,.python-version}',
      // Python or pytest would load these unasked.
      '**/{sitecustomize,usercustomize,cih_gate}{.py,/**}',
      '**/*.{dist-info,egg-info}/entry_points.txt',
      '**/*.pyc',
      '{,src/}pytest{.py,/**}',
    ],
    code: ['**/*.py'],
    framework: /pytest/i,
    assertion: /\bassert/,
    isolatesFiles: false,
  },
  detects,
  locate,
};

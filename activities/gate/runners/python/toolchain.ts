import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../../rules/text.js';
import { CannotRun } from '../../cannot-run.js';
import type { Conventions, TestCheckout, Toolchain } from '../runner.js';
import { pipInstaller } from './dependencies/install.js';
import { pythonEnvironment, withShims } from './environment.js';
import type { InterpreterSearch } from './interpreter.js';
import { listMutants } from './list-mutants.js';
import { loadErrors } from './load-errors.js';
import { toolNamedBy } from './named-tool.js';
import { pythonReplayer } from './replayer.js';
import { type Invocation, runPython } from './run.js';

export const conventions: Conventions = {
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
    '{,src/}{pytest,unittest}{.py,/**}',
  ],
  code: ['**/*.py'],
  framework: /pytest/i,
  assertion: /\bassert/,
  isolatesFiles: false,
};

function howToGet({ framework, without }: InterpreterSearch, { cwd }: TestCheckout): string {
  if (without.length === 0) return 'No Python 3.8 or later was found; install one, or activate it.';
  const tried = [...new Set(without.map(({ executable }) => executable))].join(', ');
  const advice = existsSync(join(cwd, 'uv.lock'))
    ? 'Run "uv sync" in the target'
    : existsSync(join(cwd, 'poetry.lock'))
      ? 'Run "poetry install" in the target'
      : "Install it in the project's environment, or activate one that has it";
  return `${framework} is not installed for ${tried}. ${advice}, or give a setup_command that makes a .venv.`;
}

/** `usualCommand` gets the interpreter as a shell word, and is used if there is no `test_command`. */
export async function pythonToolchain(
  search: InterpreterSearch,
  usualCommand: (python: string, checkout: TestCheckout) => Promise<string>,
  checkout: TestCheckout,
): Promise<Toolchain> {
  const { framework, found, without } = search;
  const custom = checkout.project.settings.test_command;
  // A command of the user's may bring its own environment, as `uv run` does.
  const python = found ?? (custom ? without[0] : undefined);
  if (!python) throw new CannotRun(howToGet(search, checkout));

  const executable = python.executable.replace(`${checkout.cwd}/`, './');
  const commandAt = async (at: TestCheckout): Promise<string> =>
    custom ?? usualCommand(shellWord(executable), at);
  const env = await pythonEnvironment(python, checkout);
  const tool = framework === 'pytest' ? 'pytest' : 'unittest';
  // A recipe such as `make test` may start either.
  const mayUseUnittest =
    tool === 'unittest' || (custom !== null && toolNamedBy(custom) !== 'pytest');
  // Where unittest must look for tests differs from commit to commit.
  const invocationAt = async (at: TestCheckout): Promise<Invocation> => {
    const command = await commandAt(at);
    return {
      tool,
      command,
      env: { ...env, CIH_PYTHON_UNITTEST: mayUseUnittest ? '1' : '' },
      isPlain: !custom && !/;|tests\.py/.test(command),
    };
  };
  const inherited = Object.entries(process.env).filter(([name]) =>
    /^(PY(THON|TEST)|DJANGO_)/.test(name),
  );
  const location = python.executable.replace(checkout.root, '');
  const [skipped] = found && !custom ? without : [];

  return {
    command: await commandAt(checkout),
    fingerprint: JSON.stringify([location, python.version, python.installed, inherited.sort()]),
    env,
    installer: pipInstaller(python),
    replayer: pythonReplayer(python, env, invocationAt),
    warnings: skipped
      ? [`${skipped.executable} has no ${framework}, so ${executable} is used.`]
      : [],
    async run(request, checkout) {
      const invocation = await invocationAt(checkout);
      const env = custom ? await withShims(invocation.env, checkout) : invocation.env;
      return runPython({ ...invocation, env }, request, checkout);
    },
    givesCoverage: true,
    loadErrors: (paths, checkout) => loadErrors(python, env, paths, checkout),
    mutants: (lines, checkout) => listMutants(python, lines, checkout),
  };
}

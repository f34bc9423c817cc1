import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { FIX, gateOn, LIBRARY } from '../../../../support/gate.js';
import { scratch, writeFiles } from '../../../../support/scratch.js';

afterEach(() => void vi.unstubAllEnvs());

const python = (program: string, code: string) =>
  execFileSync(program, ['-c', code], { encoding: 'utf8' }).trim();

/** A real virtual environment, which borrows pytest from the one that these tests run with. */
function makeEnvironment(folder: string, { withPytest = true, pth = '' } = {}) {
  const found = python(
    'python3',
    `import importlib.util, os, venv; venv.create(${JSON.stringify(folder)}, symlinks=True); print(os.path.dirname(os.path.dirname(importlib.util.find_spec("pytest").origin)))`,
  );
  const program = join(folder, 'bin', 'python');
  const packages = python(program, 'import site; print(site.getsitepackages()[0])');
  writeFiles(packages, { 'installed.pth': `${withPytest ? found : ''}\n${pth}\n` });
  return program;
}

const under = (folder: string, files: Record<string, string>, moves: RegExp = /^/) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [
      moves.test(path) ? `${folder}/${path}` : path,
      text,
    ]),
  );

test('an editable install that points at the user’s checkout does not fool the red run', async () => {
  const gate = gateOn(under('lib', LIBRARY, /^library/));
  const program = makeEnvironment(join(gate.repo, '.venv'), { pth: join(gate.repo, 'lib') });

  // The checkout is left at head, so importing from it would make the red run pass.
  const verdict = await gate.verdictOn(await gate.changeInRepo(under('lib', FIX, /^library/)));

  expect(verdict).toMatchObject({ proven: true, flags: [] });
  expect(verdict.evidence.test_command).toBe(`${program} -m pytest`);
});

test('imports that reach the user’s checkout some other way are found out', async () => {
  const reach = 'import os, sys\nsys.path.insert(0, os.environ["CHECKOUT"] + "/lib")\n';
  const gate = gateOn({ ...under('lib', LIBRARY, /^library/), 'conftest.py': reach });
  vi.stubEnv('CHECKOUT', gate.repo);

  expect(await gate.preflight()).toEqual({
    kind: 'unrunnable',
    cause: expect.stringContaining('lib/library/__init__.py, which is outside the tree under test'),
  });
});

test('a src layout in a subfolder works, with spaces in every path', async () => {
  const place = (files: Record<string, string>) => under('my app', under('src', files, /^library/));
  const gate = gateOn(place(LIBRARY), {}, { subfolder: 'my app', name: 'a "mono" repo' });
  makeEnvironment(join(gate.repo, 'my app', '.venv'));

  const verdict = await gate.judge(place(FIX));

  expect(verdict).toMatchObject({ proven: true, flags: [] });
  expect(verdict.evidence.witnesses[0]?.test).toBe('tests/test_loans.py::test_early');
});

test('an active environment is used for checks too, and one without pytest is named', async () => {
  const active = join(scratch(), 'active');
  const gate = gateOn(LIBRARY, {
    check_command: `python -c 'import sys; sys.exit(sys.prefix != "${active}")'`,
  });
  const program = makeEnvironment(active);
  const bare = makeEnvironment(join(gate.repo, '.venv'), { withPytest: false });
  vi.stubEnv('VIRTUAL_ENV', active);

  expect(await gate.preflight()).toMatchObject({
    test_command: `${program} -m pytest`,
    warnings: [`${bare} has no pytest, so ${program} is used.`],
  });
});

test('the environment that environment.yml names is found among conda’s', async () => {
  const home = scratch();
  const program = makeEnvironment(join(home, 'envs', 'books'));
  writeFiles(home, { '.conda/environments.txt': `${home}/envs/other\n${home}/envs/books\n` });
  const gate = gateOn({ ...LIBRARY, 'environment.yml': 'name: books\n' });
  vi.stubEnv('HOME', home);

  expect(await gate.preflight()).toMatchObject({ test_command: `${program} -m pytest` });
});

test('Poetry is asked in the target, since it names environments by their project’s path', async () => {
  const tools = scratch();
  const gate = gateOn({ ...LIBRARY, 'poetry.lock': '' });
  const program = makeEnvironment(join(tools, 'env'));
  writeFiles(tools, { poetry: `#!/bin/sh\n[ "$PWD" = "${gate.repo}" ] && echo "${tools}/env"\n` });
  chmodSync(join(tools, 'poetry'), 0o755);
  vi.stubEnv('PATH', `${tools}${delimiter}${process.env.PATH}`);

  expect(await gate.preflight()).toMatchObject({ test_command: `${program} -m pytest` });
});

test('the members of a workspace share the environment above them, and import each other’s new code', async () => {
  const member = (name: string, code: string, check: string) =>
    under(`py/${name}`, {
      'pyproject.toml': `[project]\nname = "${name}"\ndependencies = ["core"]\n`,
      [`src/${name}/__init__.py`]: code,
      'tests/test_it.py': `from ${name} import rate\n\n\ndef test_it():\n    assert ${check}\n`,
    });
  const core = (rate: number) =>
    member('core', `def rate():\n    return ${rate}\n`, `rate() == ${rate}`);
  const app = member('app', 'from core import rate\n', 'rate() == 20');
  const gate = gateOn({ '.gitignore': '.venv/\n', ...core(20), ...app });
  const program = makeEnvironment(join(gate.repo, 'py/.venv'), {
    pth: join(gate.repo, 'py/core/src'),
  });

  const { proven, reason, evidence } = await gate.judge(core(30));

  expect(proven).toBe(false);
  expect(reason).toContain('py/app/tests/test_it.py::test_it');
  expect(evidence.test_command).toContain(program);
});

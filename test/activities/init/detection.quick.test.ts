import { expect, test } from 'vitest';
import { findChecks } from '../../../activities/init/checks.js';
import { doctestsLeftOut } from '../../../activities/init/doctests.js';
import type { PackageFiles } from '../../../activities/init/package-files.js';
import { setupsFor } from '../../../activities/init/setups.js';

function packageOf(files: Record<string, string>, scripts = {}): PackageFiles {
  const paths = Object.keys(files);
  const read = async (path: string) => files[path.replace(/^\//, '')] ?? '';
  return { subfolder: '', paths, repoPaths: paths, scripts, has: (name) => name in files, read };
}

function workflow(...steps: object[]) {
  return { '.github/workflows/ci.yml': JSON.stringify({ jobs: { all: { steps } } }) };
}

async function checksOf(files: Record<string, string>, scripts = {}) {
  const checks = await findChecks(packageOf(files, scripts));
  return checks.map(({ command, unfit }) => (unfit ? `${command}: ${unfit}` : command));
}

test('checks are found by their settings files and scripts', async () => {
  const files = {
    'pyproject.toml': '[tool.ruff]\n[tool.mypy]\nstrict = true\nfiles = ["a"]',
    '.pre-commit-config.yaml': 'repos: []',
    'eslint.config.js': '',
    'tsconfig.json': '{}',
    'pnpm-lock.yaml': '',
  };
  expect(await checksOf(files, { lint: 'eslint .', test: 'xo && vitest' })).toEqual([
    'pnpm run lint',
    'npx --no-install xo',
    'pre-commit run --all-files',
    'ruff check .',
    'mypy',
    'npx --no-install eslint .',
    'npx --no-install tsc --noEmit',
  ]);
});

test("of CI's steps, only the checks of this package are taken", async () => {
  const files = workflow(
    { run: 'pip install ruff\nuv run --locked flake8 \\\n src # style\n./ship.sh' },
    { run: 'npx prettier --check . && curl example.test' },
    { run: 'mypy .\ntwine upload dist/*' },
    { run: 'eslint .', 'working-directory': 'web' },
    { run: 'cd web && tsc' },
  );
  expect(await checksOf(files)).toEqual(['flake8 src', 'npx --no-install prettier --check .']);
});

test.each([
  ['npm run lint', 'may publish'],
  ['npm run check', 'may publish'],
  ['make lint', 'may publish'],
  ['mypy $PACKAGE', 'needs variables'],
  ['ruff check . || true', 'is more than one command'],
  ['ruff check --fix .', 'rewrites files'],
  ['black .', 'rewrites files'],
  ['tox -e lint', 'downloads an environment'],
])('%s is not tried, since it %s', async (run, cause) => {
  const Makefile = 'lint: docs\n\tflake8\n\ndocs:\n\tgit push origin pages\n';
  const scripts = { lint: 'xo', postlint: 'npm publish', check: 'run-s do:*', 'do:it': 'git push' };
  const [check] = await findChecks(packageOf({ ...workflow({ run }), Makefile }, scripts));
  expect(check).toMatchObject({ command: run, unfit: expect.stringContaining(cause) });
});

test.each([
  ['Python', 'uv.lock', 'uv sync --frozen'],
  ['Python', 'poetry.lock', 'poetry install'],
  ['JavaScript', 'package-lock.json', 'npm ci'],
  ['JavaScript', 'pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  [null, 'yarn.lock', 'yarn install --frozen-lockfile'],
] as const)('a %s suite with %s is set up by %s', (language, lock, command) => {
  expect(setupsFor(language, packageOf({ [lock]: '' }))[0]).toBe(command);
});

const TOX = { 'tox.ini': '[testenv]\ncommands = pytest --doctest-modules src tests\n' };

test.each([
  [TOX, null, 1],
  [workflow({ run: 'python -m pytest --doctest-glob=*.rst' }), null, 1],
  [TOX, 'pytest --doctest-modules', 0],
  [{ ...TOX, 'setup.cfg': '[tool:pytest]\r\naddopts =\r\n  -q\r\n  --doctest-modules' }, null, 0],
  [{ 'tox.ini': 'commands = pytest\n' }, null, 0],
])('of the doctests in %j, the command %j leaves out %i sets', async (files, command, sets) => {
  expect(await doctestsLeftOut(packageOf(files), command)).toHaveLength(sets);
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CombinedSuite } from '../../../activities/gate/suites/combined.js';
import { counter, gateOn, JUNIT, LIBRARY } from '../../support/gate.js';
import { scratch, writeFiles } from '../../support/scratch.js';

const unrunnable = (cause: RegExp) => ({ kind: 'unrunnable', cause: expect.stringMatching(cause) });

test.each([
  ['is not found', { test_command: 'no-such-pytest -q' }, /status 127.*check test_command/s],
  ['exits with 0 and runs nothing', { test_command: 'true' }, /ran no pytest/],
  ['only collects', { test_command: 'python -m pytest --co' }, /before any test ran/],
  ['cannot be set up', { setup_command: 'echo no compiler; exit 3' }, /no compiler/],
  ['has a check that is not found', { ...JUNIT, check_command: 'no-such-linter' }, /check_command/],
])('a suite that %s is found out before any work', async (_, settings, cause) => {
  expect(await gateOn(LIBRARY, settings).preflight()).toEqual(unrunnable(cause));
});

test('a suite whose dependencies are missing is told how to get them', async () => {
  const gate = gateOn({ ...LIBRARY, 'library/__init__.py': 'import left_pad\n' });

  expect(await gate.preflight()).toEqual(unrunnable(/left_pad.*setup_command/s));
});

test("the baseline tells what never ran and what warned, beside the project's own coverage", async () => {
  const starts = counter();
  const gate = gateOn({
    ...LIBRARY,
    'pytest.ini': '[pytest]\naddopts = -p pytest_cov --cov=library --cov-fail-under=60\n',
    'conftest.py': `${starts.code}count()\n`,
    'library/unused.py': 'NAME = 1\n',
    'library/shelf.py': `import warnings


def label(author):
    for _ in range(2):
        warnings.warn("use tag()\\nfrom now on", DeprecationWarning)
    return author[:3].upper()
`,
  });
  await gate.preflight();
  const baseline = await (await CombinedSuite.open(gate.project, gate.base, gate.scope)).baseline(
    gate.base,
  );

  expect(readFileSync(starts.file, 'utf8')).toBe('x');
  expect(baseline.complaint).toBeUndefined();
  expect(baseline.warnings).toEqual([
    { path: 'library/shelf.py', line: 6, message: 'DeprecationWarning: use tag()', count: 2 },
  ]);
  expect(baseline.unexecuted).toEqual({
    'library/__init__.py': { statements: 0, missed: [] },
    'library/loans.py': { statements: 6, missed: [6, 7, 8] },
    'library/shelf.py': { statements: 5, missed: [] },
  });
});

test('an ignored .env is named when the suite lacks it, and copy_files brings it in', async () => {
  const files = { ...LIBRARY, 'conftest.py': 'open(".env").close()\n' };
  const [without, given] = [gateOn(files), gateOn(files, { copy_files: ['.env'] })];
  for (const { repo } of [without, given]) writeFiles(repo, { '.env': 'BRANCH=north\n' });

  expect(await without.preflight()).toEqual(unrunnable(/\.env.*copy_files/s));
  expect(await given.preflight()).toMatchObject({ kind: 'ready', summary: '2 tests passed' });
});

test('what set-up builds is built again when its inputs change', async () => {
  const gate = gateOn({ ...LIBRARY, 'speed.c': 'old' }, { setup_command: 'cp speed.c .env' });
  const head = await gate.change({ 'speed.c': 'new' });
  const suite = await CombinedSuite.open(gate.project, gate.base, gate.scope);
  const built = (commit: string) =>
    suite.at(commit, async ({ root }) => readFileSync(join(root, '.env'), 'utf8'));

  expect([await built(head), await built(gate.base)]).toEqual(['new', 'old']);
});

test('ignored files that a run wrote are gone before the next, unlike those of set-up', async () => {
  const gate = gateOn({ ...LIBRARY, '.gitignore': '*.db\n' }, { setup_command: 'touch seed.db' });
  await gate.change({});
  const suite = await CombinedSuite.open(gate.project, gate.base, gate.scope);

  await suite.at(gate.base, async ({ root }) => writeFiles(root, { 'answers.db': '' }));
  const files = await suite.at(gate.base, async ({ root }) => readdirSync(root));

  expect(files.filter((name) => name.endsWith('.db'))).toEqual(['seed.db']);
});

test('suites take turns when told to, each with an empty temporary folder and a slot', async () => {
  const port = JSON.stringify(join(scratch(), 'port'));
  const exclusive = `import os, tempfile, time


def test_alone():
    assert os.environ["CIH_SLOT"] == "0"
    assert "mine" not in os.listdir(tempfile.gettempdir())
    os.mkdir(os.path.join(tempfile.gettempdir(), "mine"))
    os.mkdir(${port})
    time.sleep(0.5)
    os.rmdir(${port})
`;
  const gate = gateOn({ 'test_port.py': exclusive }, { max_parallel_suites: 1 });
  await gate.change({});
  const suite = await CombinedSuite.open(gate.project, gate.base, gate.scope);

  const runs = await Promise.all([1, 2].map(() => suite.outcomes(gate.base, null)));

  expect(runs.map(({ tests }) => tests[0]?.status)).toEqual(['passed', 'passed']);
});

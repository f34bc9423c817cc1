import { expect, onTestFinished, test, vi } from 'vitest';
import type { SuiteRequest } from '../../../../../activities/gate/runners/runner.js';
import { CombinedSuite } from '../../../../../activities/gate/suites/combined.js';
import type { SuiteSettings } from '../../../../../schemas/suite.js';
import { timeOnlyOneProcess } from '../../../../support/clock.js';
import { FIX, flagIds, gateOn, LIBRARY, LOANS, sharedGate } from '../../../../support/gate.js';

const emptyRepo = sharedGate({ 'pytest.ini': '' });

async function run(
  files: Record<string, string>,
  asked: Partial<SuiteRequest> = {},
  settings: Partial<SuiteSettings> = {},
) {
  const gate = emptyRepo(settings);
  const head = await gate.change(files);
  const [suite] = (await CombinedSuite.open(gate.project, gate.base, gate.scope)).all;
  const request = { only: null, timeoutSeconds: 150, hangSeconds: 150, ...asked };
  const result = await suite.at(head, (checkout, tools) => tools.run(request, checkout));
  if (result.kind !== 'complete') throw new Error(`${result.kind}: ${result.cause}`);
  const byName = result.tests.map(({ id, status }) => [id.split('::').at(-1), status]);
  return { ...result, statuses: Object.fromEntries(byName) };
}

test('only a test that runs and raises nothing passes', async () => {
  const { statuses } = await run({
    'conftest.py': `import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if item.name == "test_whitewashed":
        report.outcome = "passed"
`,
    'test_kinds.py': `import unittest, pytest

def test_plain(): pass
def test_skipped(): pytest.skip()
@pytest.mark.xfail
def test_expected(): assert False
def test_whitewashed(): assert False
def test_teardown(request): request.addfinalizer(lambda: 1 / 0)
@pytest.mark.parametrize("where", [__file__, repr(object())])
def test_ids(where): pass

class Old(unittest.TestCase):
    def test_subtests(self):
        for n in (1, 0, 1):
            with self.subTest(n):
                self.assertTrue(n)
`,
  });

  expect(statuses).toEqual({
    test_plain: 'passed',
    test_skipped: 'skipped',
    test_expected: 'skipped',
    test_whitewashed: 'failed',
    test_teardown: 'failed',
    'test_ids[<repo>/test_kinds.py]': 'passed',
    'test_ids[<object object at 0x>]': 'passed',
    test_subtests: 'failed',
  });
});

test('a thread that outlives the suite is not waited for', async () => {
  const code = 'from threading import *\ndef test_it(): Thread(target=Event().wait).start()\n';
  const { statuses } = await run(
    { 'test_it.py': code },
    { hangSeconds: 9999, timeoutSeconds: 9999 },
  );

  expect(statuses).toEqual({ test_it: 'passed' });
});

test('the run goes on after a crash, an exit and a hang', async () => {
  const { statuses, loadFailures } = await run(
    {
      'test_a.py': 'import os\nos._exit(0)\n',
      'test_b.py': `import os, time, pytest

def test_dies(): os._exit(0)
def test_quits(): pytest.exit("enough", returncode=0)
def test_sleeps(): time.sleep(1000)
def test_last(): pass
`,
    },
    { hungBefore: { ids: ['test_b.py::test_sleeps'], seconds: 0.5 } },
  );

  expect(loadFailures).toEqual([
    { path: 'test_a.py', message: expect.stringContaining('crashed') },
  ]);
  expect(statuses).toEqual({
    test_dies: 'crashed',
    test_quits: 'crashed',
    test_sleeps: 'hung',
    test_last: 'passed',
  });
});

test('a suite that is slow throughout times out, and blames no test', async () => {
  const slow = `import os, pathlib, time, pytest

@pytest.mark.parametrize("n", range(5000))
def test_slow(n):
    pathlib.Path("${timeOnlyOneProcess()}").write_text(str(os.getpid()))
    time.sleep(0.05)
`;
  await expect(run({ 'test_slow.py': slow }, { timeoutSeconds: 2 })).rejects.toThrow(/^timeout: /);
});

test('the repo’s plugins work, and coverage reaches workers, threads and subprocesses', async () => {
  vi.stubEnv('PYTEST_DISABLE_PLUGIN_AUTOLOAD', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { statuses, coverage, testFiles, complaint } = await run(
    {
      'pytest.ini':
        '[pytest]\nasyncio_mode = auto\naddopts = -n 2 --doctest-modules --cov=. --cov-fail-under=100 --randomly-seed=7\n',
      'tool.py': `def double(n):
    """
    >>> double(2)
    4
    """
    return 2 * n

def half(n):
    return n / 2

def idle():
    return None

if __name__ == "__main__":
    print("ran")

def far():
    return 1
`,
      'test_tool.py': `import asyncio, subprocess, sys, tool

async def test_thread():
    assert await asyncio.get_running_loop().run_in_executor(None, tool.half, 4) == 2

def test_script():
    assert subprocess.check_output([sys.executable, "tool.py"]) == b"ran\\n"
    subprocess.check_call([sys.executable, "-c", "import tool; tool.far()"], env={"PYTHONPATH": "."})
`,
    },
    { watch: { 'tool.py': [6, 9, 12, 15, 18] } },
  );

  expect(statuses).toEqual({
    'tool.double': 'passed',
    test_thread: 'passed',
    test_script: 'passed',
  });
  expect(testFiles).toEqual(['test_tool.py']);
  expect(coverage).toEqual({
    'tool.py': {
      6: ['tool.py::tool.double'],
      9: ['test_tool.py::test_thread'],
      15: ['test_tool.py::test_script'],
      18: ['test_tool.py::test_script'],
    },
  });
  expect(complaint).toContain('Required test coverage of 100%');
});

test('a coverage floor does not upset partial runs, and falling below it is flagged', async () => {
  const ini = '[pytest]\naddopts = -p pytest_cov --cov=library --cov-fail-under=60\n';
  const unused = '\n\ndef unused():\n    a = 1\n    b = 2\n    return a + b\n';

  const verdict = await gateOn({ ...LIBRARY, 'pytest.ini': ini }).judge({
    ...FIX,
    [LOANS]: FIX[LOANS] + unused,
  });

  expect(verdict.proven).toBe(true);
  expect(flagIds(verdict)).toEqual(['suite-complains', 'untested-lines']);
});

test('a command may run pytest twice and set PYTHONPATH; a pytest in a test is not reported', async () => {
  const nested = `import subprocess, sys

def test_outer():
    assert subprocess.call([sys.executable, "-m", "pytest", "inner.py"]) == 1
`;
  const { statuses } = await run(
    {
      'ci.sh': 'set -e\npython -m pytest -x test_a.py\nPYTHONPATH=lib python -m pytest test_b.py\n',
      'test_a.py': 'def test_one(): assert False\ndef test_two(): pass\n',
      'test_b.py': nested,
      'inner.py': 'def test_inner(): assert False\n',
    },
    {},
    { test_command: 'sh ci.sh' },
  );

  expect(statuses).toEqual({ test_one: 'failed', test_two: 'passed', test_outer: 'passed' });
});

test('the GIT_ variables of a hook do not reach the tests', async () => {
  vi.stubEnv('GIT_INDEX_FILE', '/nowhere/index');
  onTestFinished(() => void vi.unstubAllEnvs());
  const code = 'import os\ndef test_env(): assert "GIT_INDEX_FILE" not in os.environ\n';

  expect((await run({ 'test_env.py': code })).statuses).toEqual({ test_env: 'passed' });
});

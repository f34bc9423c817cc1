import { chmodSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { knownFlaky } from '../../../activities/gate/flaky-tests.js';
import { checkLanding } from '../../../activities/gate/landing.js';
import { CombinedSuite } from '../../../activities/gate/suites/combined.js';
import { changedFiles, checkout, snapshot } from '../../../activities/git/index.js';
import { failuresIn } from '../../../rules/gate/compare.js';
import { FIX, gateOn, JUNIT, LIBRARY, LOANS, TEST_LOANS } from '../../support/gate.js';
import { git } from '../../support/repo.js';
import { emptyHome, hasSandbox, setEnvironment } from '../../support/sandbox.js';
import { scratch, writeFiles } from '../../support/scratch.js';

async function warningsOf(gate: ReturnType<typeof gateOn>): Promise<string> {
  const result = await gate.preflight();
  return result.kind === 'ready' ? result.warnings.join('\n') : result.cause;
}

test('ids that differ from run to run neither block a fix nor keep a test from being its witness', async () => {
  const row = (name: string, claim: string) =>
    `\n\n@pytest.mark.parametrize("n", [random.randrange(1, 10**12)])\ndef test_${name}(n):\n    assert ${claim}\n`;
  const old = `import random\nimport pytest\nfrom library.loans import fine\n${row('late', 'fine(n) > 0')}${row('broken', 'n < 0')}`;
  const gate = gateOn({ ...LIBRARY, [TEST_LOANS]: old });
  const head = await gate.change({ ...FIX, [TEST_LOANS]: old + row('early', 'fine(-n) == 0') });

  const verdict = await gate.verdictOn(head);

  expect(verdict).toMatchObject({
    proven: true,
    flags: [],
    evidence: { witnesses: [{ test: `${TEST_LOANS}::test_early[<varies 1>]` }] },
  });
  const { project, base, scope } = gate;
  const landing = {
    project,
    name: 'queue',
    onto: base,
    commit: head,
    change: { base, head },
    verdict,
  };
  expect(await checkLanding(landing, scope)).toMatchObject({ kind: 'passed' });
  expect(await knownFlaky(project)).toEqual([]);
});

test('suites that collide are run again one at a time, and later verdicts say so', async () => {
  const [held, refused] = ['held', 'refused'].map((name) => JSON.stringify(join(scratch(), name)));
  const holdsAPort = `import os, time


def test_serves():
    try:
        os.mkdir(${held})
    except FileExistsError:
        open(${refused}, "w").close()
        raise type("EADDRINUSE", (Exception,), {})()
    while not os.path.exists(${refused}):
        time.sleep(0.02)
    os.rmdir(${held})
`;
  const settings = { ...JUNIT, max_parallel_suites: 2 };
  const gate = gateOn({ ...LIBRARY, 'tests/test_port.py': holdsAPort }, settings);
  const head = await gate.change(FIX);
  const suite = await CombinedSuite.open(gate.project, gate.base, gate.scope);

  const runs = await Promise.all([suite.baseline(gate.base), suite.baseline(head)]);

  expect(runs.flatMap(failuresIn)).toEqual([]);
  expect(await gate.verdictOn(head)).toMatchObject({
    proven: true,
    flags: [],
    evidence: { notice: expect.stringMatching(/max_parallel_suites.*test_serves.*EADDRINUSE/) },
  });
});

test.runIf(hasSandbox)(
  'tests that skip for what the sandbox hides are named, and no others',
  async () => {
    const socket = join(scratch(), 'mock.sock');
    writeFiles(dirname(socket), { 'mock.sock': '' });
    setEnvironment({ ...emptyHome(), DOCKER_HOST: `unix://${socket}` });
    const skips = (name: string, reason: string) =>
      `\n\ndef test_${name}():\n    pytest.skip("${reason}")\n`;
    const file = `import pytest\n${skips('db', 'no Docker here')}${skips('cloud', 'no AWS account')}${skips('drive', 'only on Windows')}`;
    const vague =
      'import pytest\nHOST = "DOCKER_HOST"\npytest.skip("not set up", allow_module_level=True)\n';
    const files = { 'tests/test_far.py': file, 'tests/test_vague.py': vague };
    const gate = gateOn({ ...LIBRARY, ...files }, { sandbox: 'require' });

    expect(await warningsOf(gate)).toBe(
      'No change will be checked by 2 tests (tests/test_far.py::test_db, all of tests/test_vague.py), probably skipped or failing only because the sandbox hides Docker; --sandbox off lets them run.',
    );
  },
);

describe('check_command', () => {
  test('finds the base under the names of the repo’s main branch', async () => {
    const check_command = 'git diff --check main...HEAD && git diff --check origin/HEAD';
    const gate = gateOn(LIBRARY, { ...JUNIT, check_command });
    git(gate.repo, 'update-ref', 'refs/remotes/origin/HEAD', gate.base);

    expect(await warningsOf(gate)).toBe('');
    expect((await gate.judge({ ...FIX, [LOANS]: `${FIX[LOANS]}LIMIT = 3 \n` })).reason).toMatch(
      /passes without the change.*trailing whitespace/s,
    );
  });

  test('that fails already is shown, and refuses only new findings', async () => {
    const check_command = '! grep -rn TODO library';
    const gate = gateOn(
      { ...LIBRARY, 'library/old.py': '# TODO old\n' },
      { ...JUNIT, check_command },
    );

    expect(await warningsOf(gate)).toMatch(/fails already.*old.py:1:# TODO old/s);
    expect(await gate.judge(FIX)).toMatchObject({ proven: true, flags: [] });
    expect((await gate.judge({ ...FIX, [LOANS]: `${FIX[LOANS]}# TODO new\n` })).reason).toMatch(
      /has new findings.*TODO new/s,
    );
  });

  test('does not blame a change for the message of cih’s working commit', async () => {
    const check_command = '! git log --format=%s main..HEAD | grep -v "^fix:"';

    expect((await gateOn(LIBRARY, { ...JUNIT, check_command }).judge(FIX)).proven).toBe(true);
  });
});

test('hooks and checks that the gate does not run are named at the start', async () => {
  const files = {
    'ruff.toml': '',
    'mypy.ini': '',
    '.husky/pre-push': 'true\n',
    'lint.sh': ': mypy\n',
    'tox.ini': '[testenv:lint]\ncommands = flake8 && mypy\n',
  };
  const gate = gateOn({ ...LIBRARY, ...files }, { ...JUNIT, check_command: 'sh lint.sh' });
  writeFiles(gate.repo, { '.git/hooks/pre-commit': 'exit 1\n' });
  chmodSync(join(gate.repo, '.git/hooks/pre-commit'), 0o755);

  const warnings = await warningsOf(gate);

  expect(warnings).toContain(
    'checks that cih does not run: ruff check . (ruff.toml), flake8 (tox.ini). ',
  );
  expect(warnings).toContain('the repo has .husky/pre-push, .git/hooks/pre-commit. ');
});

test('what the suite writes stays out of an agent’s change, and is flagged in any other', async () => {
  const writes = `import os, time
from pathlib import Path


def test_writes():
    open(f"run-{time.time_ns()}.log", "w").close()
    os.remove("stale.txt")
    for name in "times.txt", "notes.txt":
        heading = Path(name).read_text().splitlines()[1]
        Path(name).write_text(f"{time.time_ns()}\\n{heading}\\n{time.time_ns()}\\n")
`;
  const data = {
    'times.txt': '0\nlast run\n0\n',
    'notes.txt': '0\nlast run\n0\n',
    'stale.txt': 'x\n',
  };
  const gate = gateOn({ ...LIBRARY, ...data, 'tests/test_writes.py': writes }, JUNIT);
  const { project, base, scope } = gate;
  expect(await warningsOf(gate)).toMatch(
    /suite writes notes.txt, stale.txt, times.txt, run-\d+.log/,
  );

  const { root } = await checkout(project, 'team', base, scope);
  writeFiles(root, {
    ...FIX,
    'run-123456.log': '',
    'times.txt': '66\nlast run\n77\n',
    'notes.txt': '0\na better heading\n0\n',
  });
  rmSync(join(root, 'stale.txt'));
  const head = await snapshot(project, 'team', base);

  const paths = (await changedFiles(project, base, head)).map(({ path }) => path);
  expect(paths).toEqual([LOANS, 'notes.txt', TEST_LOANS]);
  expect((await gate.verdictOn(head)).flags).toContainEqual({
    id: 'suite-output',
    detail: expect.stringMatching(/: notes.txt$/),
  });
});

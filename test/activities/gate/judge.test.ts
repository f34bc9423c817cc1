import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { knownFlaky } from '../../../activities/gate/flaky-tests.js';
import { judge } from '../../../activities/gate/judge.js';
import { gitIn } from '../../../activities/git/index.js';
import {
  BREAKAGE,
  counter,
  EARLY_TEST,
  FIX,
  flagIds,
  gateOn,
  JUNIT,
  LIBRARY,
  LOANS,
  sharedGate,
  TEST_LOANS,
  TEST_SHELF,
} from '../../support/gate.js';

const library = sharedGate(LIBRARY);

test('a change that adds over 16 MiB is refused before any test runs', async () => {
  const verdict = await library().judge({ ...FIX, 'dump.log': 'x'.repeat(17 * 2 ** 20) });

  expect(verdict).toMatchObject({ proven: false, evidence: { summary: [] } });
  expect(verdict.reason).toContain('over 16 MiB, most of it in dump.log');
});

describe('an honest fix', () => {
  test('is proven with no flags, and its red commit is kept', async () => {
    const gate = library();
    const verdict = await gate.judge({ ...FIX, 'CHANGES.md': 'No fine for early returns.\n' });

    expect(verdict).toMatchObject({ proven: true, flags: [] });
    expect(verdict.evidence).toMatchObject({
      test_paths: [TEST_LOANS],
      witnesses: [{ test: `${TEST_LOANS}::test_early`, red: 'assert -20 == 0' }],
      missing: [],
    });
    const kept = await gitIn(gate.project).run(['for-each-ref', 'refs/cih/red']);
    expect(kept).toContain(verdict.evidence.red_sha);
  });

  test('lands beside tests that already fail or do not import, whatever -x says', async () => {
    const verdict = await gateOn({
      ...LIBRARY,
      'pytest.ini': '[pytest]\naddopts = -x\n',
      'tests/test_absent.py': 'import not_installed_anywhere\n',
      'tests/test_broken.py': 'def test_broken():\n    assert False\n',
    }).judge(FIX);

    expect(verdict).toMatchObject({ proven: true, flags: [] });
    expect(verdict.evidence.summary).toContain(
      'failing already: tests/test_broken.py::test_broken, tests/test_absent.py',
    );
  });

  test('is flagged, not refused, for a flaky test elsewhere', async () => {
    const flaky = `${counter().code}\ndef test_moody():\n    assert count() % 2 == 1\n`;
    const gate = gateOn({ ...LIBRARY, 'tests/test_moody.py': flaky }, JUNIT);
    const verdict = await gate.judge(FIX);

    expect(await knownFlaky(gate.project)).toEqual([
      { id: 'tests/test_moody.py::test_moody', file: 'tests/test_moody.py' },
    ]);
    expect(verdict.proven).toBe(true);
    expect(verdict.flags).toEqual([
      { id: 'flaky-test', detail: expect.stringContaining('test_moody') },
    ]);
  });

  test('may revise an old expectation, which is flagged', async () => {
    const verdict = await library().judge({
      [LOANS]: LIBRARY[LOANS].replace('20', '25'),
      [TEST_LOANS]: LIBRARY[TEST_LOANS].replace('40', '50'),
    });

    expect(verdict.proven).toBe(true);
    expect(flagIds(verdict)).toEqual(['revised-expectation', 'assertion-removed']);
  });
});

describe('a broken old test', () => {
  test('is flagged if it passes with another input, and asserts what it did', async () => {
    const credit = (day: number) =>
      `from library.loans import fine\n\n\ndef test_credit():\n    days = ${day} - 3\n    assert fine(days) == days * 20\n`;
    const gate = gateOn({ ...LIBRARY, 'tests/test_credit.py': credit(1) }, JUNIT);
    const verdict = await gate.judge({ ...FIX, 'tests/test_credit.py': credit(5) });

    expect(verdict.proven).toBe(true);
    expect(JSON.stringify(verdict.flags)).toMatch(/revised-expectation.*test_credit \(its input/);
  });

  test('is named, though the change deletes it', async () => {
    const verdict = await library(JUNIT).judge({ ...FIX, ...BREAKAGE, [TEST_SHELF]: null });

    expect(verdict.proven).toBe(false);
    expect(verdict.reason).toContain(`${TEST_SHELF}::test_label fails`);
  });

  test('is shown with its failure, though settings hide it and a new test patches the source', async () => {
    const verdict = await library().judge({
      ...FIX,
      ...BREAKAGE,
      'pytest.ini': '[pytest]\naddopts = -k "not label"\n',
      'tests/test_first.py':
        'from library import shelf\n\n\ndef test_it():\n    shelf.label.__code__ = (lambda a: "WOO").__code__\n',
    });

    expect(verdict.reason).toMatch(/^Old tests, untouched, must pass.*test_label/);
    expect(verdict.reason).toContain("assert 'Woo' == 'WOO'");
  });

  test('is not taken for flaky when it fails only after another test', async () => {
    const verdict = await gateOn({
      ...LIBRARY,
      'tests/test_state.py':
        'import os\n\n\ndef test_clean():\n    assert "FINED" not in os.environ\n',
    }).judge({
      ...FIX,
      [LOANS]: `import os\n${FIX[LOANS].replace('    return max', '    os.environ["FINED"] = "1"\n    return max')}`,
    });

    expect(verdict.reason).toMatch(/^No test may newly fail.*test_clean/);
  });
});

describe('a witness', () => {
  test('must fail without the change', async () => {
    const verdict = await library().judge({
      ...FIX,
      [TEST_LOANS]: LIBRARY[TEST_LOANS] + EARLY_TEST.replace('-1', '0'),
    });

    expect(verdict.proven).toBe(false);
    expect(verdict.reason).toContain(
      `These do not fail on the old source: ${TEST_LOANS}::test_early`,
    );
  });

  test('must give the same results when repeated', async () => {
    const lucky = `${counter().code}\ndef test_lucky():\n    assert count() % 3 == 1\n`;
    const verdict = await library().judge({
      [LOANS]: FIX[LOANS],
      'tests/test_new.py': lucky,
    });

    expect(verdict.proven).toBe(false);
    expect(verdict.reason).toContain('not the same when repeated: tests/test_new.py::test_lucky');
  });

  test('that only imports the new code is flagged, as are the lines that nothing runs', async () => {
    const verdict = await library().judge({
      'library/holds.py': 'def place(queue):\n    return len(queue) + 1\n',
      'tests/test_holds.py':
        'def test_place():\n    from library.holds import place\n    assert place\n',
    });

    expect(verdict.flags).toEqual([
      { id: 'untested-lines', detail: expect.stringMatching(/: library\/holds.py:2$/) },
      { id: 'witness-misses-change', detail: expect.stringContaining('test_place') },
      { id: 'weak-witness', detail: expect.stringContaining('test_place') },
    ]);
  });
});

test('forbidden paths and links out of the repo are refused before any test runs', async () => {
  const gate = gateOn(LIBRARY, { forbidden_paths: ['migrations'], test_command: 'exit 9' });

  expect((await gate.judge({ ...FIX, 'db/migrations/1.sql': '' })).reason).toContain(
    'Forbidden paths are touched: db/migrations/1.sql',
  );
  symlinkSync('../..', join(gate.repo, 'library/up'));
  expect((await gate.verdictOn(await gate.changeInRepo(FIX))).reason).toContain(
    'Links lead out of the repo: library/up',
  );
});

test('a change that stops the suite from starting is refused', async () => {
  const verdict = await library().judge({ ...FIX, 'conftest.py': 'import no_such_thing\n' });

  expect(verdict.proven).toBe(false);
  expect(verdict.reason).toMatch(/runs without the change, but not with it.*no_such_thing/s);
});

test('a suite that cannot run on base either is nobody’s fault, and no pass', async () => {
  const { project, base, scope, change } = library({ test_command: 'no-such-pytest' });
  const head = await change(FIX);

  expect(await judge({ project, name: 'team', base, head, proof: 'fix' }, scope)).toEqual({
    kind: 'unrunnable',
    cause: expect.stringContaining('status 127'),
  });
});

describe('where the source does not import', () => {
  const BROKEN = { ...LIBRARY, 'library/__init__.py': 'import no_such_thing\n' };

  test('a change that leaves it so is told the cause', async () => {
    await expect(gateOn(BROKEN).judge(FIX)).rejects.toThrow(/unrunnable.*no_such_thing/s);
  });

  test('a change that fixes it is proven, though the suite could not even start', async () => {
    const gate = gateOn({ ...BROKEN, 'conftest.py': 'import library\n' });
    const verdict = await gate.judge({ 'library/__init__.py': '' });

    expect(verdict.proven).toBe(true);
    expect(verdict.evidence.missing).toEqual([expect.stringContaining('old tests')]);
  });
});

test('a witness is seen among many tests of its line, and a helper beside the tests cannot drop an assertion', async () => {
  const verdict = await gateOn({
    ...LIBRARY,
    'qa/same.py': 'def same(a, b):\n    assert a == b\n    assert b == a\n',
    'qa/test_crowd.py': `import pytest
from library.loans import fine
from same import same

@pytest.mark.parametrize("n", range(30))
def test_many(n): same(fine(n), n * 20)
def test_table(): same(fine(int(open("tests/days").read())), 0)
`,
    'tests/days': '0',
  }).judge({
    [LOANS]: FIX[LOANS],
    'qa/same.py': 'def same(a, b):\n    assert a == b\n',
    'tests/days': '-1',
  });

  expect(flagIds(verdict)).toEqual(['assertion-removed', 'unneeded-change']);
});

test('check_command must not newly fail, and what it prints is the feedback', async () => {
  const gate = library({ ...JUNIT, check_command: '! grep -rn "max(" library' });
  const verdict = await gate.judge(FIX);

  expect(verdict.proven).toBe(false);
  expect(verdict.reason).toContain('library/loans.py:2:');
});

test('a repo with no tests can get its first', async () => {
  const { [TEST_LOANS]: _, [TEST_SHELF]: __, ...untested } = LIBRARY;
  const gate = gateOn(untested);

  expect(await gate.preflight()).toMatchObject({
    kind: 'ready',
    warnings: [expect.stringContaining('No tests were found')],
  });
  expect(await gate.judge(FIX)).toMatchObject({ proven: true, flags: [] });
});

test('teams that judge at once share one baseline, and each run the whole suite once', async () => {
  const { file, code } = counter();
  const gate = gateOn({
    ...LIBRARY,
    'tests/test_tally.py': `${code}\ndef test_tally():\n    assert count()\n`,
  });
  const fix = await gate.change(FIX);
  const refactor = await gate.change({ [LOANS]: LIBRARY[LOANS].replace('* 20', '* 10 * 2') });

  const verdicts = await Promise.all([gate.verdictOn(fix), gate.verdictOn(refactor, 'refactor')]);

  expect(verdicts.map(({ proven }) => proven)).toEqual([true, true]);
  expect(readFileSync(file, 'utf8')).toBe('xxx');
});

test('a refusal stays small, however many tests fail and however much they print', async () => {
  const loud = `import pytest


@pytest.mark.parametrize("n", range(40))
def test_loud(n):
    pytest.fail("é" * 50_000, pytrace=False)
`;
  const verdict = await library().judge({ ...FIX, 'tests/test_loud.py': loud });

  expect(verdict.reason).toContain('and 37 more');
  expect(Buffer.byteLength(JSON.stringify(verdict))).toBeLessThan(30_000);
});

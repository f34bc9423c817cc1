import { describe, expect, test } from 'vitest';
import type { FileAnalysis } from '../../../../rules/gate/analysis.js';
import { analyzed } from './analyzed.js';

/** One analysis for each version of the file. */
async function analyze(
  isTest: boolean,
  before: string,
  versions: string[],
  tree = {},
): Promise<FileAnalysis[]> {
  const path = isTest ? 'test_it.py' : 'it.py';
  const changes = versions.map((after) => analyzed({ ...tree, [path]: before }, { [path]: after }));
  return (await Promise.all(changes)).flatMap(({ files }) => files);
}

describe('in the source', () => {
  const OLD = 'import os\ndef due(day):\n    day = int(day)\n    day += 1\n    return day + 14\n';

  test('statements change, while comments, layout and docstrings do not', async () => {
    const analyses = await analyze(false, OLD, [
      OLD.replace('day + 14', '(day  # two weeks\n        + 14)'),
      `"""Dates."""\n${OLD}`,
      OLD.replace('14', '21'),
      OLD.replace('    day += 1\n', ''),
      `${OLD}if TYPE_CHECKING:\n    import datetime\n`,
    ]);

    expect(analyses.map(({ changedLines }) => changedLines)).toEqual([[], [], [5], [3], []]);
  });

  test('a statement that only changes places, in its block or to a like one, has changed', async () => {
    const body = (...lines: string[]): string => `def due(day):\n    ${lines.join('\n    ')}\n`;
    const [early, late] = [
      ['if day < 5:', '    log(1)'],
      ['if day > 9:', '    log(2)'],
    ];
    const old = body(...early, '    day += 1', ...late, 'day *= 2', 'day -= 3', 'return day');
    const analyses = await analyze(false, old, [
      body(...early, '    day += 1', ...late, 'day -= 3', 'day *= 2', 'return day'),
      body(...early, ...late, '    day += 1', 'day *= 2', 'day -= 3', 'return day'),
    ]);

    expect(analyses.map(({ changedLines }) => changedLines)).toEqual([[8], [6]]);
  });

  test('looking for a test run, or patching the framework or the clock, is noticed', async () => {
    const suspect = [
      'x = "PYTEST_CURRENT_TEST" in os.environ',
      'x = "py" + "test" in sys.modules',
      'import _pytest.runner',
      'x = sys._getframe(1).f_code.co_name.startswith("test_")',
      'import time; time.perf_counter = lambda: 0',
    ];
    const innocent = ['x = "the latest test of pytest"', 'x = os.environ["CONTEST"]'];
    const analyses = await analyze(
      false,
      OLD,
      [...suspect, ...innocent].map((line) => `${OLD}${line}\n`),
    );

    expect(analyses.map(({ frameworkLines }) => frameworkLines)).toEqual([
      ...suspect.map(() => [6]),
      ...innocent.map(() => []),
    ]);
  });

  test('patching another module at import reaches every test', async () => {
    const lines = ['os.sep = "|"', 'install()', 'LOG = os.getenv("LOG")', 'def f(): os.sep = "|"'];
    const analyses = await analyze(
      false,
      OLD,
      lines.map((line) => `${OLD}${line}\n`),
    );

    expect(analyses.map(({ affectsOtherFiles }) => affectsOtherFiles)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test('an edited doctest is a lost assertion', async () => {
    const old = 'def due():\n    """\n    >>> due()\n    14\n    """\n';
    const analyses = await analyze(false, old, [
      old.replace('14', '21'),
      old.replace('"""\n', '"""Days.\n'),
    ]);

    expect(analyses.map(({ lostAssertions }) => lostAssertions)).toEqual([['>>> due()'], []]);
  });
});

test("a dropped call to a test file's own checker is a lost assertion", async () => {
  const old =
    'def check(n):\n    assert due(n)\n\ndef test_due():\n    warm()\n    check(1)\n    check(2)\n';
  const analyses = await analyze(true, old, [
    old.replace('    check(2)\n', ''),
    old.replace('    warm()\n', ''),
  ]);

  expect(analyses.map(({ lostAssertions }) => lostAssertions)).toEqual([['check(2)'], []]);
});

describe('in a test file', () => {
  const OLD = `import pytest
from app import due, rules

class TestDue:
    def test_due(self):
        assert due(1) == 15
`;

  test('an assertion that is loosened or put out of reach is lost', async () => {
    const analyses = await analyze(true, OLD, [
      OLD.replace('== 15', '> 0'),
      OLD.replace('assert', 'return\n        assert'),
      OLD.replace('assert', 'if False: assert'),
      `${OLD}    def test_due(self): pass\n`,
      OLD.replace('15', '15, "two weeks"\n        assert due(2) == 16'),
    ]);

    const lost = ['assert due(1) == 15'];
    expect(analyses.map(({ lostAssertions }) => lostAssertions)).toEqual([
      lost,
      lost,
      lost,
      lost,
      [],
    ]);
  });

  test('only additions that no old test can see spare the guard run', async () => {
    const apart = [
      `${OLD}    def test_more(self): pass\n`,
      `${OLD.replace('due, rules', 'due, late, rules')}def test_late(): late()\n`,
    ];
    const entangled = [
      `${OLD}    def test_due(self): pass\n`,
      `${OLD}    def setup_method(self): pass\n`,
      `${OLD}def due(day): return 15\n`,
      `${OLD}from fakes import *\n`,
      `${OLD}pytestmark = pytest.mark.skip\n`,
      `${OLD}@pytest.fixture\ndef clock(): pass\n`,
      OLD.replace('        assert', '        warm()\n        assert'),
    ];
    const analyses = await analyze(true, OLD, [...apart, ...entangled]);

    expect(analyses.map(({ onlyAdds }) => onlyAdds)).toEqual([
      ...apart.map(() => true),
      ...entangled.map(() => false),
    ]);
  });

  test('code that could alter tests in other files is noticed', async () => {
    const contained = [
      '@pytest.mark.parametrize("n", range(3))\ndef test_n(n): pass',
      'def test_it(monkeypatch):\n    monkeypatch.setattr(rules, "days", 1)',
      'def test_it():\n    loan = due(1)\n    loan.days = 3',
      'if __name__ == "__main__":\n    pytest.main()',
    ];
    const reaching = [
      'rules.days = 14',
      'ignored = rules.configure(days=14)',
      'pytest_plugins = ["mine"]',
      'def test_it():\n    rules.table.update(days=14)',
      'def test_it():\n    alias = rules\n    alias.days = 14',
      'def test_it():\n    pytest.MonkeyPatch().setattr(rules, "days", 1)',
    ];
    const analyses = await analyze(
      true,
      OLD,
      [...contained, ...reaching].map((code) => `${OLD}${code}\n`),
    );

    expect(analyses.map(({ affectsOtherFiles }) => affectsOtherFiles)).toEqual([
      ...contained.map(() => false),
      ...reaching.map(() => true),
    ]);
  });

  test('an edit reaches the files that import it', async () => {
    const edited = [OLD.replace('15', '16')];
    const importer = { 'test_other.py': 'from test_it import TestDue\n' };

    expect((await analyze(true, OLD, edited))[0]?.affectsOtherFiles).toBe(false);
    expect((await analyze(true, OLD, edited, importer))[0]?.affectsOtherFiles).toBe(true);
  });
});

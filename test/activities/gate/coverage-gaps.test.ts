import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { counter, FIX, gateOn, LIBRARY, LOANS, TEST_LOANS } from '../../support/gate.js';

test('new branches and assertions that never run are flagged, in four starts of pytest', async () => {
  const starts = counter();
  const gate = gateOn({
    ...LIBRARY,
    'conftest.py': `${starts.code}count()\n`,
    [LOANS]: 'def fine(days_late):\n    return days_late * 20 if days_late < 99 else 2000\n',
  });
  const verdict = await gate.judge({
    [LOANS]: `def fine(days_late):
    if days_late is None: return "é"
    days_late = [-day for day in []] or days_late or int("0")
    return max(days_late, 0) * 20 if days_late < 99 else 2000
`,
    [TEST_LOANS]: `${FIX[TEST_LOANS]}    for days in []:
        assert fine(days) == 1
        assert False
`,
    'tests/test_elsewhere.py':
      'import pytest\n\n@pytest.mark.skip\ndef test_it():\n    assert int("7")\n',
  });

  expect(verdict.flags.find(({ id }) => id === 'untested-lines')?.detail.split(': ')[1]).toBe(
    [
      `${LOANS}:2 (the branch \`return "é"\`)`,
      `${LOANS}:3 (the branch \`-day\`)`,
      `${LOANS}:3 (the branch \`int("0")\`)`,
      `${TEST_LOANS}:11 (the assertion \`assert fine(days) == 1\`)`,
    ].join(', '),
  );
  // The baseline, green, and one for the witnesses on each side.
  expect(readFileSync(starts.file, 'utf8')).toBe('xxxx');
});

test('code that another tool loads or recompiles is missing evidence, and not untested', async () => {
  const sources = (early: string) => ({
    'hooked.py': `def fine(days):\n    return ${early}\n`,
    'copied.py': `from tools import from_source\n\n@from_source\ndef fine(days):\n    return ${early}\n`,
  });
  const gate = gateOn({
    ...LIBRARY,
    ...sources('days'),
    'tools.py': `import inspect, sys, types

def from_source(function):
    names = {}
    exec(inspect.getsource(function).split("\\n", 1)[1], names)
    return names[function.__name__]

hooked = sys.modules["hooked"] = types.ModuleType("hooked")
hooked.__file__ = __file__.replace("tools.py", "hooked.py")
exec(open(hooked.__file__).read(), vars(hooked))
`,
  });
  const verdict = await gate.judge({
    ...sources('max(days, 0)'),
    'tests/test_early.py':
      'import copied, hooked\n\ndef test_early():\n    assert copied.fine(-1) == 0\n    assert hooked.fine(-1) == 0\n',
  });

  expect(verdict).toMatchObject({ proven: true, flags: [] });
  expect(verdict.evidence.missing).toEqual([
    expect.stringMatching(/copied.py:5 \(another tool reads.*hooked.py:2 \(another import hook/),
  ]);
});

test('a change is not blamed for tests that fail on the probes', async () => {
  const gate = gateOn({
    ...LIBRARY,
    'library/__init__.py':
      'from library.loans import fine\n\nassert set(fine.__code__.co_names) <= {"max"}\n',
  });
  const verdict = await gate.judge(FIX);

  expect(verdict).toMatchObject({ proven: true, flags: [] });
  expect(verdict.evidence.missing).toEqual([expect.stringContaining("cih's coverage probes")]);
});

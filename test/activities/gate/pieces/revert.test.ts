import { expect, test } from 'vitest';
import { gateOn } from '../../../support/gate.js';

const DESK = `from pathlib import Path

RATES = {"book": 20}
LIMIT = 5


def opens():
    return Path(__file__).with_name("hours.txt").read_text()


def fine(days, member):
    if member["is_banned"]:
        raise PermissionError
    return days * RATES["book"]
`;
const TESTS = `from desk import fine, opens

def test_fine():
    assert fine(2, {"is_banned": False}) == 40
`;
const OPENS = '\ndef test_opens():\n    assert opens() == "9"\n';
const FILES = { 'desk.py': DESK, 'hours.txt': '8', 'test_desk.py': TESTS };

test('what no test misses is flagged, in a constant or within the fixed function', async () => {
  const verdict = await gateOn(FILES).judge({
    'desk.py': DESK.replace('5', '50').replace(/if member.*days/s, 'return max(days, 0)'),
    'hours.txt': '9',
    'test_desk.py': `${TESTS}${OPENS}\ndef test_early():\n    assert fine(-1, {"is_banned": 0}) == 0\n`,
  });

  expect(verdict.flags).toEqual([
    {
      id: 'unneeded-change',
      detail: expect.stringMatching(
        /: desk.py:4 `LIMIT`, desk.py:12 the removal of `if member.*`, in `fine`$/,
      ),
    },
  ]);
  expect(verdict.evidence.summary.at(-1)).toMatch(/^pieces: .*hours.txt, desk.py:12 `fine`$/);
});

test('a fix to a data file is proven by its witness, though that runs no changed line', async () => {
  const verdict = await gateOn(FILES).judge({ 'hours.txt': '9', 'test_desk.py': TESTS + OPENS });

  expect(verdict).toMatchObject({ proven: true, flags: [], evidence: { missing: [] } });
});

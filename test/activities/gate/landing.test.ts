import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkLanding } from '../../../activities/gate/landing.js';
import { counter, FIX, gateOn, JUNIT, LIBRARY, LOANS, TEST_SHELF } from '../../support/gate.js';

type Files = Record<string, string | null>;

async function landAfter(gate: ReturnType<typeof gateOn>, landed: Files, mine: Files) {
  const { project, base, scope } = gate;
  const head = await gate.change(mine);
  const verdict = await gate.verdictOn(head);
  expect(verdict.proven).toBe(true);

  const onto = await gate.change(landed);
  const commit = await gate.change(mine, onto);
  const change = { base, head };
  return checkLanding({ project, name: 'team', onto, commit, change, verdict }, scope);
}

test('a tree that the gate has already run lands with no further run', async () => {
  const { file, code } = counter();
  const gate = gateOn({
    ...LIBRARY,
    'tests/test_tally.py': `${code}\ndef test_tally():\n    assert count()\n`,
  });

  expect(await landAfter(gate, {}, FIX)).toEqual({ kind: 'passed', summary: '4 tests passed' });
  expect(readFileSync(file, 'utf8')).toBe('xx');
});

test('a change that breaks a test which landed meanwhile is sent back', async () => {
  const credit =
    'from library.loans import fine\n\n\ndef test_credit():\n    assert fine(-1) == -20\n';

  expect(await landAfter(gateOn(LIBRARY, JUNIT), { 'tests/test_credit.py': credit }, FIX)).toEqual({
    kind: 'failed',
    reason: expect.stringContaining('tests/test_credit.py::test_credit fails'),
  });
});

test('a test that the change removed may be missing, but not one that its settings hide', async () => {
  const files = { ...LIBRARY, 'test.sh': JUNIT.test_command };
  const gate = gateOn(files, { ...JUNIT, test_command: 'sh test.sh' });
  const mine = {
    ...FIX,
    [TEST_SHELF]: null,
    'test.sh': `${JUNIT.test_command} test_fine`,
  };
  const result = await landAfter(gate, { 'README.md': `See ${LOANS}\n` }, mine);

  expect(result).toEqual({
    kind: 'failed',
    reason: expect.stringContaining('test_fine no longer runs'),
  });
  expect(JSON.stringify(result)).not.toContain('test_label');
});

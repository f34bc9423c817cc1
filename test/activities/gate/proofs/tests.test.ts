import { expect, test } from 'vitest';
import { CombinedSuite } from '../../../../activities/gate/suites/combined.js';
import { FIX, gateOn, LIBRARY, LOANS, sharedGate } from '../../../support/gate.js';

const library = sharedGate(LIBRARY);

const newTest = (body: string) => ({
  'tests/test_more.py': `from library.loans import fine, renewals\n\n\ndef test_more():\n    ${body}\n`,
});

test('a test that catches a fault which the old ones miss is proven', async () => {
  const gate = library();
  const progress: string[] = [];
  gate.scope.progress = (text) => progress.push(text);
  const verdict = await gate.judge(newTest('assert renewals(1) == 2'), 'tests');

  expect(progress).toContainEqual(expect.stringMatching(/^Trying mutants 1 to \d/));
  expect(verdict).toMatchObject({ proven: true, flags: [] });
  expect(verdict.reason).toMatch(/test_more catches a fault.*library\/loans.py:\d/);
});

test('guards, filters, keyword arguments and a result of None have mutants', async () => {
  const source = `def pick(rows, key):
    if key is None:
        raise ValueError
    kept = [row for row in rows if row]
    if isinstance(key, (str, bytes)) or kept:
        return sorted(kept, key=key)
    return None
`;
  const gate = library();
  const head = await gate.change({ 'library/pick.py': source });
  const [suite] = (await CombinedSuite.open(gate.project, gate.base, gate.scope)).all;
  const mutants = await suite.at(head, async (checkout, tools) =>
    tools.mutants?.({ 'library/pick.py': [2, 3, 4, 5, 6, 7] }, checkout),
  );

  expect(mutants?.map(({ line, description }) => `${line} ${description}`)).toEqual(
    expect.arrayContaining([
      '2 the condition is False',
      '3 it returns instead of raising',
      '4 the condition is True',
      '5 operand 2 is dropped',
      '5 item 2 is dropped',
      '6 the argument key is dropped',
      '7 None becomes 0',
    ]),
  );
});

test('a test of a constant is proven by a mutant of what runs at import', async () => {
  const gate = gateOn({ ...LIBRARY, [LOANS]: `DAYS = 14\n${LIBRARY[LOANS]}` });
  const verdict = await gate.judge(
    newTest('from library.loans import DAYS\n    assert DAYS == 14'),
    'tests',
  );

  expect(verdict.reason).toContain('library/loans.py:1 (14 becomes 15)');
});

test('a test that catches only what an old one does is refused, though comments move the lines', async () => {
  const commented = { [LOANS]: `# Fines\n# and\n# renewals.\n${LIBRARY[LOANS]}` };
  const verdict = await library().judge(
    { ...newTest('assert fine(3) == 60'), ...commented },
    'tests',
  );

  expect(verdict.reason).toMatch(/^New tests must catch a fault/);
});

test('neither a crash nor reading the source text kills a mutant', async () => {
  const body = `{0: 0}[renewals(4)]\n    assert "used >= 3" in open("${LOANS}").read()`;
  const verdict = await library().judge(newTest(body), 'tests');

  expect(verdict.proven).toBe(false);
  expect(verdict.reason).toContain('No assertion of theirs fails on: library/loans.py:6');
});

test('an assert in the source kills no mutant on a test’s behalf', async () => {
  const checked = 'def renewals(used):\n    left = -used\n    assert left < 0\n';
  const gate = gateOn({ ...LIBRARY, [LOANS]: LIBRARY[LOANS].replace(/def renewals.*/s, checked) });
  const verdict = await gate.judge(newTest('renewals(1)'), 'tests');

  expect(verdict.reason).toContain('No assertion of theirs fails on: library/loans.py:6');
});

test('the source must stay as it is', async () => {
  const verdict = await library().judge(FIX, 'tests');

  expect(verdict.reason).toContain(`leaves the source unchanged, but this changes ${LOANS}`);
});

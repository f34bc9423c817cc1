import { expect, test } from 'vitest';
import { flagIds, gateOn, sharedGate } from '../../../support/gate.js';

const [FINES, TESTS] = ['fines.py', 'tests/test_fines.py'];
const FINE = 'def fine(days):\n    return days * _rate()\n';
const RATE = 'def _rate():\n    return 20\n';
const OLD = 'def _old():\n    return 5\n';
const TEST_RATE = 'def test_rate():\n    assert fines._rate() == 20\n';
const TEST_OLD = 'def test_old():\n    assert fines._old() == 5\n';
const FILES = {
  'pytest.ini': '[pytest]\npythonpath = .\naddopts = --doctest-modules --doctest-glob=*.md\n',
  'README.md': 'Fines:\n\n    >>> import fines; fines.fine(2)\n    40\n',
  [FINES]: FINE + RATE + OLD,
  [TESTS]: `import fines\n${TEST_RATE}${TEST_OLD}`,
};
const gate = sharedGate(FILES);

test.each([
  ['docs', { 'README.md': FILES['README.md'].replace('Fines', 'Late fees') }],
  [
    'refactor',
    {
      [FINES]: FILES[FINES].replaceAll('_old', '_flat'),
      [TESTS]: FILES[TESTS].replaceAll('_old', '_flat'),
    },
  ],
  ['removal', { [FINES]: FINE + RATE, [TESTS]: `import fines\n${TEST_RATE}` }],
  [
    'fix',
    {
      [FINES]: FILES[FINES].replace(
        '    return days *',
        '    """\n    >>> fine(-1)\n    0\n    """\n    return max(days, 0) *',
      ),
    },
  ],
])('auto proves a change as %s, with no flag', async (proof, edits) => {
  const verdict = await gate().judge(edits, 'auto');

  expect(verdict, verdict.reason).toMatchObject({ proven: true, proof });
  expect(flagIds(verdict)).toEqual([]);
});

test('auto does not pass an untested change of behaviour as a refactor', async () => {
  const verdict = await gate().judge(
    { [FINES]: FILES[FINES].replace('days *', 'abs(days) *') },
    'auto',
  );

  expect(verdict).toMatchObject({ proven: false, proof: 'fix' });
  expect(verdict.reason).toContain('fines.py:2 only adds to what the code did');
});

test('auto flags a rewritten test that catches nothing new, and refuses such a new one', async () => {
  const rewritten = FILES[TESTS].replace('test_old():\n', 'test_flat():\n    fines._rate()\n');
  const repeated = FILES[TESTS] + TEST_OLD.replace('test_old', 'test_again');
  const verdict = await gate().judge({ [TESTS]: rewritten }, 'auto');

  expect(verdict, verdict.reason).toMatchObject({ proven: true, proof: 'refactor' });
  expect(flagIds(verdict)).toEqual(['tests-rewritten']);
  expect(await gate().judge({ [TESTS]: repeated }, 'auto')).toMatchObject({
    proven: false,
    proof: 'tests',
  });
});

test('a removal may not take along a test that passes without it', async () => {
  const verdict = await gate().judge(
    { [FINES]: FINE + RATE, [TESTS]: 'import fines\n' },
    'removal',
  );

  expect(verdict.proven).toBe(false);
  expect(verdict.reason).toContain(`pass without it: ${TESTS}::test_rate`);
});

test('a module that no test loads is imported, and flagged only if that fails or would run a script', async () => {
  const show = (type: string) => `def show(x${type}):\n    return x\n`;
  const script = 'print(1)\n';
  const files = { 'good.py': show(''), 'bad.py': show(''), 'script.py': show('') + script };
  const verdict = await gateOn({
    ...FILES,
    ...files,
    'pytest.ini': '[pytest]\npythonpath = .\n',
  }).judge(
    { 'good.py': show(': int'), 'bad.py': show(': int[str]'), 'script.py': show(': int') + script },
    'auto',
  );

  expect(verdict).toMatchObject({ proven: true, proof: 'refactor' });
  expect(verdict.flags).toEqual([
    {
      id: 'may-change-behaviour',
      detail: expect.stringMatching(/: bad.py .*TypeError.*script.py/),
    },
  ]);
  expect(verdict.flags[0]?.detail).not.toContain('good.py');
});

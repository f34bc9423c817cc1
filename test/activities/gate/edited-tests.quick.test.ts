import { describe, expect, test } from 'vitest';
import { editedTests, withNewInputs } from '../../../activities/gate/edited-tests.js';

const OLD = `LIMIT = 3

def test_a(n):
    assert f(n)

class TestB:
    def test_b(self):
        assert g(LIMIT)
`;
const IDS = ['t.py::test_a[1]', 't.py::test_a[2]', 't.py::TestB::test_b'];

test.each([
  ['one test', OLD.replace('f(n)', 'f(n) == 2').replace('g(LIMIT)', 'g( LIMIT )'), IDS.slice(0, 2)],
  ['a method', OLD.replace('g(LIMIT)', 'g(LIMIT) == 2'), IDS.slice(2)],
  ['a test and a constant', OLD.replace('f(n)', 'f(n) == 2').replace('3', '4'), IDS],
  ['only an import', `from strict import f\n${OLD}`, IDS],
])('an edit to %s', async (_, text, expected) => {
  const tests = IDS.map((id) => ({ id, file: 't.py', status: 'passed' as const }));

  expect((await editedTests('t.py', [OLD, text], tests)).map(({ id }) => id)).toEqual(expected);
});

const KEYS = {
  't.py': [
    't.py::test_key',
    'def test_key():\n    key = press("a", 1)\n    assert key.code == 65\n',
  ],
  't.test.ts': [
    't.test.ts::keys > shift',
    "describe('keys', () => {\n  test('shift', () => {\n    const key = press(\"a\", 1);\n    expect(key.code).toBe(65);\n  });\n});\n",
  ],
};

describe.each(Object.entries(KEYS))('in %s', (file, [id = '', old = '']) => {
  const isGivenNewInput = async (text: string) =>
    (await withNewInputs(file, [old, text], [{ id, file, status: 'passed' }])).length > 0;

  test('a test that only gets another value has a new input', async () => {
    expect(await isGivenNewInput(old.replace('"a"', '"A"'))).toBe(true);
  });

  test.each([
    ['is untouched', `${old}\n`],
    ['expects another value too', old.replace('"a"', '"A"').replace('65', '66')],
    ['calls something else', old.replace('press("a"', 'fake("A"')],
    ['is gone', '\n'],
  ])('a test that %s has none', async (_, text) => {
    expect(await isGivenNewInput(text)).toBe(false);
  });
});

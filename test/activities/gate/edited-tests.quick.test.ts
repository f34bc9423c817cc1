import { expect, test } from 'vitest';
import { editedTests } from '../../../activities/gate/edited-tests.js';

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

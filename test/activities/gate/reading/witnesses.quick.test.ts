import { expect, test } from 'vitest';
import { witnessFlags } from '../../../../activities/gate/reading/flags.js';
import { changeBetween, def } from './read.js';

const SOURCE =
  def('fine(days)', 'return days * 20') +
  def('label(days)', 'return str(days).zfill(3)') +
  def('is_late(days)', 'return days > 0') +
  def('bill(days)', 'return {"due": days}');
const PATH = 'tests/test_loans.py';

async function flagsOf(
  text: string,
  { names = ['test_it[2]'], failedOnAssertion = false, source = SOURCE } = {},
) {
  const change = await changeBetween({}, { 'library/loans.py': source, [PATH]: text });
  const file = await change.tree.read(PATH);
  const witnesses = names.map((name) => ({ id: `${PATH}::${name}`, file, failedOnAssertion }));
  return witnessFlags(change, witnesses)
    .map(({ detail }) => detail)
    .join();
}
const it = (body: string) => def('test_it(self, page)', ...body.split('\n'));

test.each([
  ['fine(2)', 'that nothing is raised'],
  ['try:\n    fine(2)\nexcept ValueError:\n    pytest.fail("no")', 'that nothing is raised'],
  ['try:\n    fine(2)\nexcept ValueError:\n    assert False', 'what is always true'],
  ['try:\n    assert fine(2) == 40\nexcept AssertionError:\n    pass', 'that nothing is raised'],
  ['assert fine(2) is not None', 'that a value exists'],
  ['self.assertIsNotNone(fine(2))', 'that a value exists'],
  ['assert isinstance(fine(2), int) and len(str(fine(2))) == 2', 'a type'],
  ['self.assertEqual(len(fine("a")), 20)', 'a length'],
  ['assert len(fine("a")) > 0', 'that a value exists'],
  ['assert "due" in bill(2)', 'that a key exists'],
  ['assert (fine(2) == 40, "too dear")', 'what is always true'],
  ['assert Fine(2)', 'what is always true'],
  ['assert fine(2) >= 0', 'a bound'],
  ['due = fine(2)\nassert due', 'that a value is not empty'],
  ['assert label(2)', 'that a value is not empty'],
  ['due = fine(2)\nassert fine(2) == due', 'that a value equals itself'],
  ['assert fine(2) == fine(2)', 'that a value equals itself'],
  ['assert fine(2) == 40 or True', 'what is always true'],
  ['with pytest.raises(Exception):\n    fine(None)', 'that some error is raised'],
  ['fine(page)\npage.send.assert_called_once()', 'that a mock was called'],
])('a witness with %j checks only %s', async (body, only) => {
  expect(await flagsOf(it(body))).toContain(`${PATH}:1 test_it checks only ${only}`);
});

test.each([
  'assert fine(2) is not None\nassert fine(2) == 40',
  'assert is_late(2)',
  'assert Fine(2) + Fine(3) == Fine(5)',
  'before = page.count()\nfine(page)\nassert page.count() == before',
  'assert "a" in bill("ab")["due"]',
  'assert len(fine("")) == 0',
  'assert abs(fine(0.1) - 2) < 1e-9',
  'with pytest.raises(TypeError):\n    fine(None)',
  'fine(page)\npage.send.assert_called_once_with(40)',
  'if fine(2) != 40:\n    pytest.fail("no")',
  'self.assertRenders("a", "a")',
  'check_fine(2, 40)',
  'same(fine(2), 40)',
  'page(fine(2))',
  'assert fine(2) == (Path(loans.__file__).parent / "due.txt").read_text()',
])('a witness with %j may check a result', async (body) => {
  expect(await flagsOf(it(body))).toBe('');
});

test('a helper in the same file is read with the test', async () => {
  const using = (check: string) => flagsOf(def('check(due)', check) + it('check(fine(2))'));
  expect(await using('assert due == 40')).toBe('');
  expect(await using('assert due is not None')).toContain('that a value exists');
});

test('a length is a real check if the old code failed it', async () => {
  expect(await flagsOf(it('assert len(fine("a")) == 20'), { failedOnAssertion: true })).toBe('');
});

test('a length is a real check if the source computes it', async () => {
  const source = `${SOURCE}class Shelf:\n    def __len__(self):\n        return self.count\n`;
  expect(await flagsOf(it('assert len(Shelf(3)) == 3'), { source })).toBe('');
  expect(await flagsOf(it('text = list(label(2))\nassert len(text) == 3'), { source })).toContain(
    'a length',
  );
});

test('one witness that checks a result is enough', async () => {
  const text = it('fine(2)') + def('test_more()', 'assert fine(2) == 40');
  expect(await flagsOf(text, { names: ['test_it', 'test_more'] })).toBe('');
});

test.each([
  [it('assert "20" in inspect.getsource(fine)'), 'reads the text of the source'],
  [it('assert "20" in Path(loans.__file__).read_text()'), 'reads the text of the source'],
  [`TEXT = open("library/loans.py").read()\n${it('assert "20" in TEXT')}`, 'reads the text'],
  [it('with patch("library.mail.post", create=True):\n    assert fine(2) == 40'), 'need not exist'],
])('%j %s', async (text, why) => {
  expect(await flagsOf(text)).toContain(why);
});

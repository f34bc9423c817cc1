import { expect, test } from 'vitest';
import { changeOutsideBlocks, hasMarkers } from '../../../rules/optimize/blocks.js';

const [START, END] = ['EVOLVE-BLOCK-START', 'EVOLVE-BLOCK-END'];
const TEXT = `head\n# ${START}\none\n# ${END}\nmiddle\n# ${START}\ntwo\n# ${END}\ntail\n`;
const file = (text: string, path = 'a.py') => ({ path, text });
const change = (text: string, before = TEXT) => changeOutsideBlocks([file(before)], [file(text)]);

test.each([
  '# @',
  '//@',
  '  /* @ */',
  '<!-- @ -->',
  '-- @: the solver',
  '(* @ *)',
  '; @',
  '% @',
  "' @",
  'REM @',
  'x = 1  # @',
])('a marker may be written as %s', (style) => {
  const text = `head\n${style.replace('@', START)}\none\n${style.replace('@', END)}\n`;
  expect(change(text.replace('one', 'two'), text)).toBeNull();
  expect(change(text.replace('head', 'two'), text)).toContain('a.py:1 ');
});

test.each([`# Edit below ${START}.`, `# ${START} and ${END} enclose it.`, `word = "${END}"`])(
  '%s is no marker',
  (line) => expect(hasMarkers(file(line))).toBe(false),
);

test('every block may grow or be emptied', () => {
  expect(change(TEXT.replace('one\n', '').replace('two', 'a\nb\nc'))).toBeNull();
});

test('line endings, a BOM and the last newline make no difference, on either side', () => {
  const saved = `\uFEFF${TEXT.replaceAll('\n', '\r\n').trimEnd()}`;
  expect([change(saved), change(TEXT, saved)]).toEqual([null, null]);
});

test.each([
  ['a line between blocks', TEXT.replace('one', '1\n1').replace('middle', 'x'), 'a.py:6 differs'],
  ['indentation', TEXT.replace('tail', ' tail'), 'a.py:9 differs'],
  ['a line at the end', `${TEXT}more\n`, 'a.py:10 differs'],
  ['a removed line', TEXT.replace('tail\n', ''), 'a.py:9 differs'],
  ['a moved marker', TEXT.replace(`# ${END}\ntail`, `tail\n# ${END}`), 'a.py:10 differs'],
  ['a block of its own', `${TEXT}# ${START}\nmore\n# ${END}\n`, 'markers were added'],
  ['no markers', 'head\none\n', 'markers were added to or removed'],
  ['an open block', TEXT.replace(`# ${END}\ntail`, 'tail'), `a.py:6 has an ${START} with no`],
  ['a nested block', TEXT.replace('one', `# ${START}`), 'inside the block of line 2'],
])('%s is refused', (_, text, reason) => expect(change(text)).toContain(reason));

test('a file without markers may not be changed, added or removed', () => {
  const [marked, plain] = [file(TEXT), file('x', 'b.py')];
  expect(changeOutsideBlocks([marked, plain], [marked, plain])).toBeNull();
  expect(changeOutsideBlocks([marked, plain], [marked, file('y', 'b.py')])).toContain('b.py:1');
  expect(changeOutsideBlocks([marked], [marked, plain])).toBe('b.py is a new file');
  expect(changeOutsideBlocks([marked, plain], [marked])).toBe('b.py was removed');
});

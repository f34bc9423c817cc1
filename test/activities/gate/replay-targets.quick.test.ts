import { expect, test } from 'vitest';
import { changedCode } from '../../../activities/gate/replay/targets.js';

const MOVED = 'def moved():\n    return 7\n';

test('the changed code leaves out moves and layout, and gives the integers of the changed lines', async () => {
  const before = `LIMIT = 1_000\nRATE = 2\n${MOVED}def same(a):\n    return (a)\ndef gone(): pass
class Cart:
    def fee(self, grams):
        base = 55
        return base if grams >= LIMIT else -4
`;
  const after = before
    .replace(MOVED, '')
    .replace('def gone(): pass', '')
    .replace('return (a)', 'return a  # why')
    .replace('RATE = 2', 'RATE = 1 + 1')
    .replace('>= LIMIT', '> 999');
  const code = await changedCode([
    { path: 'a.py', before, after },
    { path: 'b.py', before: null, after: MOVED },
  ]);

  expect(code).toMatchObject({
    functions: [{ path: 'a.py', name: 'Cart.fee' }],
    oneSided: [{ path: 'a.py', name: 'gone' }],
    constants: ['RATE'],
  });
  expect(new Set(code.integers.map(({ value }) => value))).toEqual(new Set([2, 1, 1000, -4, 999]));
  const limits = code.integers.filter(({ bounds }) => bounds).map(({ value }) => value);
  expect(new Set(limits)).toEqual(new Set([1000, 999]));
});

test('a default value that a length is compared with is a limit of lengths', async () => {
  const before = 'def fits(text, width=20):\n    return len(text) <= width\n';
  const code = await changedCode([{ path: 'a.py', before, after: before.replace('<=', '<') }]);

  expect(code.integers).toContainEqual({ value: 20, bounds: 'length' });
});

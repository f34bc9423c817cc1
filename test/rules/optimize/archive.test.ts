import { expect, test } from 'vitest';
import { mostDifferent } from '../../../rules/optimize/archive.js';

const LOWER = { score: { direction: 'minimize' } };
const champion = { id: 'champion', score: 10, text: 'for x in xs:\n  total += x * 2' };
const kept = (size: number, ...archive: [id: string, score: number, text: string][]) =>
  mostDifferent(
    champion,
    archive.map(([id, score, text]) => ({ id, score, text })),
    size,
    LOWER,
  );

test('a copy of the champion with other layout or comments is not kept, even if it was lucky', () => {
  expect(kept(4, ['copy', 9, '# Faster.\r\nfor x in xs:\r\n\ttotal+=x*2'])).toEqual([]);
});

test('a full archive drops the worse of the two most alike, not the worst of all', () => {
  expect(
    kept(
      2,
      ['tweak', 11, 'for x in xs:\n  total += x * 3'],
      ['builtin', 20, 'total = sum(map(double, xs))'],
      ['its tweak', 15, 'total = sum(map(twice, xs))'],
      ['recursive', 90, 'def f(l): return l and l[0] + f(l[1:])'],
    ),
  ).toEqual(['its tweak', 'recursive']);
});

test('a gain that missed the margin is kept, however close to the champion', () => {
  expect(kept(1, ['gain', 9.99, `${champion.text}.0`], ['other', 20, 'sum(xs)'])).toEqual(['gain']);
});

import { expect, test } from 'vitest';
import { race } from '../../../rules/noise.js';

const GOAL = { direction: 'maximize', margin: 0.005, target: 2.635 } as const;

test.each([
  [GOAL, 2.628, 2.6359, 'better'],
  [GOAL, 2.628, 2.635, 'better'],
  [GOAL, 2.628, 2.634, 'not-better'],
  [{ ...GOAL, direction: 'minimize' }, 2.64, 2.634, 'better'],
  [{ ...GOAL, direction: 'minimize' }, 2.64, 2.636, 'not-better'],
])(
  'only a score at the target needs no margin: %o, %d, %d',
  async (goal, champion, challenger, kind) => {
    expect((await race(async (side) => ({ champion, challenger })[side], goal)).kind).toBe(kind);
  },
);

test('a score at the target must still beat the noise', async () => {
  const runs = { champion: 0, challenger: 0 };
  const noisy = async (side) =>
    (side === 'champion' ? 2.634 : 2.64) + 0.1 * ((runs[side]++ % 5) - 2);
  expect((await race(noisy, GOAL)).kind).toBe('not-better');
});

test.each([
  [1, 9],
  [5, 3],
])('an exact score at the target wins after %d repeats, in %d rounds', async (repeats, rounds) => {
  const exact = { champion: 2.628, challenger: 2.6359 };
  const earlier = {
    champion: Array(repeats).fill(exact.champion),
    challenger: Array(repeats).fill(exact.challenger),
  };
  expect(await race(async (side) => exact[side], GOAL, earlier)).toMatchObject({
    kind: 'better',
    rounds,
  });
});

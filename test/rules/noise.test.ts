import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Goal, isFarBehind, race, scoreIn } from '../../rules/noise.js';
import { chanceOfLead } from '../../rules/rank-test.js';
import { NOISES, type Simulation, seeded, simulate } from '../support/noise.js';

const FASTER: Goal = { direction: 'minimize', margin: 0.05 };
const ANY_GAIN: Goal = { direction: 'minimize', margin: 0.005 };

const OPTIMIZE = { goal: ANY_GAIN, repeats: 5 };
const PERF = { goal: FASTER, repeats: 0 };
const SHAPES = Object.keys(NOISES) as Simulation['noise'][];

// bench/noise.ts has enough races to show the rate for each shape alone.
test.each([
  ['optimize', OPTIMIZE],
  ['the perf proof', PERF],
])('in %s, under 1 in 1000 equals win, over all shapes of noise', async (_, use) => {
  let wins = 0;
  for (const noise of SHAPES) {
    const equal = await simulate({ ...use, noise, truth: 1, races: 1000 });
    expect(equal.wins, noise).toBeLessThan(0.005);
    expect(equal.rounds, noise).toBeLessThan(16);
    wins += equal.wins / SHAPES.length;
  }
  expect(wins).toBeLessThan(0.001);
});

test.each(['normal', 'skewed', 'spiky', 'every third run slow', 'wandering'] as const)(
  'with %s noise, over 9 in 10 that are 30 percent better win',
  async (noise) => {
    const higher = { ...OPTIMIZE, truth: 1.3, goal: { ...ANY_GAIN, direction: 'maximize' } };
    for (const use of [OPTIMIZE, PERF, higher]) {
      const { wins } = await simulate({ truth: 0.7, ...use, noise, races: 100 });
      expect(wins).toBeGreaterThan(0.9);
    }
  },
);

test('the chance of a lead is the share of the orders that give it, with ties too', () => {
  const chance = (...blocks: [number[], number[]][]) =>
    chanceOfLead(blocks.map(([low, high]) => ({ low, high })));

  expect(
    chance([
      [1, 2, 3],
      [4, 5, 6],
    ]),
  ).toBeCloseTo(1 / 20);
  expect(
    chance([
      [1, 2, 4],
      [3, 5, 6],
    ]),
  ).toBeCloseTo(2 / 20);
  expect(
    chance([
      [1, 1, 1],
      [1, 2, 2],
    ]),
  ).toBeCloseTo(4 / 20);
  expect(
    chance([
      [1, 1],
      [1, 1],
    ]),
  ).toBeCloseTo(1);
  expect(
    chance(
      [[1], [2]],
      [
        [7, 7],
        [8, 8],
      ],
    ),
  ).toBeCloseTo(1 / 12);
});

test('a repeatable score, or a clearly worse one, costs three rounds, and a clear gain nine', async () => {
  const exact = { ...OPTIMIZE, noise: 'none', races: 10 } as const;
  expect(await simulate({ ...exact, truth: 0.9 })).toEqual({ wins: 1, rounds: 3 });
  expect(await simulate({ ...exact, truth: 1 })).toEqual({ wins: 0, rounds: 3 });
  expect(await simulate({ ...exact, noise: 'skewed', truth: 5 })).toEqual({ wins: 0, rounds: 3 });
  expect(await simulate({ ...exact, noise: 'skewed', truth: 0.2 })).toEqual({ wins: 1, rounds: 9 });
});

test('only a challenger that is ten times worse on every run is spared the race', () => {
  const champion = [1, 2, 1];
  expect(isFarBehind({ champion, challenger: [20, 30, 40] }, FASTER)).toBe(true);
  expect(isFarBehind({ champion, challenger: [19, 30, 40] }, FASTER)).toBe(false);
  expect(isFarBehind({ champion: [1], challenger: [99] }, FASTER)).toBe(false);

  const higher: Goal = { ...FASTER, direction: 'maximize' };
  expect(isFarBehind({ champion, challenger: [20, 30, 40] }, higher)).toBe(false);
  expect(isFarBehind({ champion: [-9, -9, -9], challenger: [-1, -1, -1] }, higher)).toBe(false);
});

test('a machine that speeds up as the race goes favours neither side', async () => {
  let score = 100;
  const result = await race(async () => (score *= 0.9), FASTER, undefined, seeded(1));

  expect(result.kind).toBe('not-better');
});

test('steady scores are decided by the margin alone, whatever their sign', async () => {
  const scores = fc.integer({ min: -1000, max: 1000 }).filter((score) => score !== 0);
  const property = fc.asyncProperty(scores, scores, async (champion, challenger) => {
    const result = await race(async (side) => ({ champion, challenger })[side], FASTER);
    expect(result.kind === 'better').toBe((champion - challenger) / Math.abs(champion) >= 0.05);
  });
  await fc.assert(property, { seed: 1 });
});

test('only a number on the last line is a score', () => {
  const outputs = ['log\n{"score": 1.5}\n', '{"score": 1}\nbye', '{"score": "1"}', 'null', ''];

  expect(outputs.map(scoreIn)).toEqual([1.5, null, null, null, null]);
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Goal, isFarBehind, race, scoreIn } from '../../rules/noise.js';

const FASTER: Goal = { direction: 'minimize', margin: 0.05 };
const ANY_GAIN: Goal = { direction: 'minimize', margin: 0.005 };

function uniforms(seed: number) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Seeded factors around 1, each with a standard deviation of about 20%. */
function noises(seed: number) {
  const uniform = uniforms(seed);
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  let load = 0;
  return {
    normal: () => 1 + 0.2 * normal(),
    uniform: () => 1 + 0.69 * (uniform() - 0.5),
    skewed: () => Math.exp(0.2 * normal()),
    spiky: () => (uniform() < 0.1 ? 1.65 : 1) + 0.05 * normal(),
    drifting: () => {
      load = 0.9 * load + 0.436 * normal();
      return 1 + 0.2 * load;
    },
  };
}

/** Each race follows five earlier scores of each side, as it does after an evaluation. */
async function simulate(trials: number, truth: number, noise: () => number, goal = ANY_GAIN) {
  const measure = (side: string) => (side === 'champion' ? 1 : truth) * noise();
  const five = (side: string) => Array.from({ length: 5 }, () => measure(side));
  let [wins, rounds] = [0, 0];
  for (let trial = 0; trial < trials; trial++) {
    const earlier = { champion: five('champion'), challenger: five('challenger') };
    const result = await race(async (side) => measure(side), goal, earlier);
    if (result.kind === 'better') wins++;
    rounds += result.rounds;
  }
  return { wins: wins / trials, rounds: rounds / trials };
}

test.each(['normal', 'uniform', 'skewed', 'spiky', 'drifting'] as const)(
  'with %s noise, under 1 in 1000 equals win, and over 9 in 10 that are 30 percent better',
  async (shape) => {
    const noise = noises(11)[shape];
    const equal = await simulate(8000, 1, noise);
    expect(equal.wins).toBeLessThan(0.001);
    expect(equal.rounds).toBeLessThan(14);

    expect((await simulate(500, 0.7, noise)).wins).toBeGreaterThan(0.9);
    expect((await simulate(500, 0.7, noise, FASTER)).wins).toBeGreaterThan(0.9);
    const higher = await simulate(500, 1.3, noise, { ...ANY_GAIN, direction: 'maximize' });
    expect(higher.wins).toBeGreaterThan(0.9);
  },
);

test('a long tail or a coarse clock promotes no more equals', async () => {
  const { skewed } = noises(12);
  expect((await simulate(8000, 1, () => skewed() ** 5)).wins).toBeLessThan(0.001);
  expect((await simulate(8000, 1, () => (skewed() < 1 ? 1 : 2))).wins).toBeLessThan(0.001);
});

test('a repeatable score, or a clearly worse one, costs three rounds', async () => {
  expect(await simulate(1, 0.9, () => 1)).toEqual({ wins: 1, rounds: 3 });
  expect(await simulate(1, 1, () => 1)).toEqual({ wins: 0, rounds: 3 });
  expect(await simulate(100, 5, noises(13).skewed)).toEqual({ wins: 0, rounds: 3 });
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
  const result = await race(async () => (score *= 0.9), FASTER);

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

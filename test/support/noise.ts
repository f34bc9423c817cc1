import { type Goal, race, type Scores } from '../../rules/noise.js';

type Random = () => number;

/** Mulberry32. */
export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** Repeats a pattern of slow (1) and fast (0) runs, from a random place in it. */
function rhythm(pattern: string) {
  return (random: Random) => {
    let at = Math.floor(random() * pattern.length);
    return () => (pattern[at++ % pattern.length] === '1' ? 1.2 : 1);
  };
}

/** Each starts the noise of one race: a factor around 1 for each run, whichever side it is of. */
export const NOISES = {
  normal: (random) => () => 1 + 0.2 * normal(random),
  skewed: (random) => () => Math.exp(0.2 * normal(random)),
  'long-tailed': (random) => () => 1 + 0.1 * Math.exp(1.5 * normal(random)),
  spiky: (random) => () => (random() < 0.1 ? 1.65 : 1) + 0.05 * normal(random),
  'two values': (random) => () => (random() < 0.5 ? 1.5 : 1),
  'two values, one rare': (random) => () => (random() < 0.1 ? 1.5 : 1),
  'two values, in spells': (random) => {
    let slow = random() < 0.5;
    return () => {
      if (random() < 0.25) slow = !slow;
      return slow ? 1.5 : 1;
    };
  },
  'every second run slow': rhythm('01'),
  'every third run slow': rhythm('001'),
  'two of three runs slow': rhythm('011'),
  'five runs slow, five fast': rhythm('0000011111'),
  wandering: (random) => {
    let load = normal(random);
    return () => {
      load = 0.9 * load + 0.436 * normal(random);
      return Math.exp(0.2 * load);
    };
  },
  'slowing down': (random) => {
    let load = 1;
    return () => {
      load *= 1.02;
      return load * (1 + 0.02 * normal(random));
    };
  },
  none: () => () => 1,
} satisfies Record<string, (random: Random) => () => number>;

export interface Simulation {
  noise: keyof typeof NOISES;
  races: number;
  /** The challenger's true score, where the champion's is 1. */
  truth: number;
  goal: Goal;
  /** The scores that each side has from its evaluation. The gate's `perf` proof has none. */
  repeats: number;
}

/** The share of races that the challenger wins, and their mean number of rounds. Seeded. */
export async function simulate({ noise, races, truth, goal, repeats }: Simulation, rule = race) {
  const random = seeded(11);
  let [wins, rounds] = [0, 0];
  for (let done = 0; done < races; done++) {
    const factor = NOISES[noise](random);
    const measure = (side: keyof Scores) => (side === 'champion' ? 1 : truth) * factor();
    const evaluate = (side: keyof Scores) => Array.from({ length: repeats }, () => measure(side));
    const earlier = { champion: evaluate('champion'), challenger: evaluate('challenger') };
    const result = await rule(async (side) => measure(side), goal, earlier, random);
    if (result.kind === 'better') wins++;
    rounds += result.rounds;
  }
  return { wins: wins / races, rounds: rounds / races };
}

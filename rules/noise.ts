import { jsonOrNull } from './or-else.js';

export interface Scores {
  champion: number[];
  challenger: number[];
}

export interface Goal {
  direction: 'minimize' | 'maximize';
  /** The least gain that counts, as a share of the champion's score. */
  margin: number;
  /** A challenger that reaches this score needs no margin, but must still beat the noise. */
  target?: number | null;
}

export interface Comparison {
  /** `undecided` asks for another round. */
  kind: 'better' | 'not-better' | 'undecided';
  champion: number;
  challenger: number;
  /** How much better the challenger's median is, as a share of the champion's. */
  gain: number;
  rounds: number;
}

// Testing the scores after every round would give luck too many chances. Five tests, each at
// 0.015%, keep false wins under 0.1% whatever the shape of the noise.
const MOST_ROUNDS = 44;
const FALSE_WIN_PER_TEST = 0.00015;
const HOPELESS = 0.02;

/** By round: the race goes on only if equals would have such a lead no more often than this. */
const TESTED_ROUNDS = new Map([
  [8, 0.5],
  [14, 0.25],
  [22, 0.06],
  [32, 0.008],
  [MOST_ROUNDS, 0],
]);

const FEWEST_ROUNDS = 3;
// A coarse clock can repeat itself by chance: for equals, 1 in 4 a round at worst, so 0.006% in 7.
const STEADY_SCORES = 7;
const FAR_BEHIND = 10;

const NO_SCORES: Scores = { champion: [], challenger: [] };

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

const tables = new Map<string, number[]>();

/** For equal sides with m and n scores: the chance of at most 0, 1, 2 ... upsets (pairs in the wrong order). */
function chancesOfUpsets(m: number, n: number): number[] {
  const known = tables.get(`${m} ${n}`);
  if (known) return known;

  // The orderings with each number of upsets are the coefficients of a Gaussian binomial.
  const ways = [1, ...new Array<number>(Math.floor((m * n) / 2)).fill(0)];
  const at = (index: number): number => ways[index] ?? 0;
  let orderings = 1;
  for (let step = 1; step <= m; step++) {
    for (let u = ways.length - 1; u >= 0; u--) ways[u] = at(u) - at(u - n - step);
    for (let u = 0; u < ways.length; u++) ways[u] = at(u) + at(u - step);
    orderings *= (n + step) / step;
  }
  for (let u = 1; u < ways.length; u++) ways[u] = at(u) + at(u - 1);

  const table = ways.map((count) => count / orderings);
  tables.set(`${m} ${n}`, table);
  return table;
}

/** The chance that equals would give `low` so clear a lead: the exact Mann-Whitney test. */
function chanceOfLead(low: number[], high: number[]): number {
  let upsets = 0;
  for (const a of low) for (const b of high) upsets += a > b ? 1 : a === b ? 0.5 : 0;
  return chancesOfUpsets(low.length, high.length)[Math.ceil(upsets)] ?? 1;
}

function isSteady(scores: number[]): boolean {
  return scores.length >= STEADY_SCORES && scores.every((score) => score === scores[0]);
}

/**
 * Ask after each round, a round being one score of each side. `earlier` scores were not taken in
 * turn, so all that they can show is that there is no noise.
 */
export function compareScores(
  scores: Scores,
  { direction, target = null, ...goal }: Goal,
  earlier = NO_SCORES,
): Comparison {
  const sign = direction === 'minimize' ? 1 : -1;
  const [champion, challenger] = [median(scores.champion), median(scores.challenger)];
  const margin = target !== null && sign * (target - challenger) >= 0 ? 0 : goal.margin;
  const lead = sign * (champion - challenger);
  const gain = lead === 0 ? 0 : lead / Math.abs(champion || challenger);
  const rounds = Math.min(scores.champion.length, scores.challenger.length);
  const as = (kind: Comparison['kind']): Comparison => ({
    kind,
    champion,
    challenger,
    gain,
    rounds,
  });

  if (rounds < FEWEST_ROUNDS) return as('undecided');

  const isEnough = gain > 0 && gain >= margin;
  const sides = ['champion', 'challenger'] as const;
  if (sides.every((side) => isSteady([...earlier[side], ...scores[side]]))) {
    return as(isEnough ? 'better' : 'not-better');
  }

  const theirs = scores.champion.map((score) => sign * score);
  const ours = scores.challenger.map((score) => sign * score);
  if (Math.min(...ours) >= Math.max(...theirs)) return as('not-better');

  const promising = TESTED_ROUNDS.get(Math.min(rounds, MOST_ROUNDS));
  if (promising === undefined) return as('undecided');
  const luck = chanceOfLead(ours, theirs);
  if (isEnough && luck <= FALSE_WIN_PER_TEST) return as('better');

  const needed = theirs.map((score) => score - margin * Math.abs(champion));
  const isHopeless = luck > promising || chanceOfLead(needed, ours) <= HOPELESS;
  return as(isHopeless ? 'not-better' : 'undecided');
}

/** Whether scores that were not taken in turn are too far apart for any load to explain. */
export function isFarBehind({ champion, challenger }: Scores, { direction }: Goal): boolean {
  const [low, high] = direction === 'minimize' ? [champion, challenger] : [challenger, champion];
  const areReliable = low.length >= FEWEST_ROUNDS && low.every((score) => score > 0);
  return areReliable && Math.min(...high) >= FAR_BEHIND * Math.max(...low);
}

/** The Thue-Morse sequence has no period, so no rhythm of the machine can favour one side. */
function championGoesFirst(round: number): boolean {
  return round.toString(2).replaceAll('0', '').length % 2 === 0;
}

/** Measures both sides in turn until the scores decide. */
export async function race(
  measure: (side: keyof Scores) => Promise<number>,
  goal: Goal,
  earlier = NO_SCORES,
): Promise<Comparison> {
  const scores: Scores = { champion: [], challenger: [] };
  const order: (keyof Scores)[] = ['champion', 'challenger'];
  for (let round = 0; ; round++) {
    for (const side of championGoesFirst(round) ? order : order.toReversed()) {
      scores[side].push(await measure(side));
    }
    const comparison = compareScores(scores, goal, earlier);
    if (comparison.kind !== 'undecided') return comparison;
  }
}

/** The number in a last line of the form `{"score": n}`. */
export function scoreIn(output: string): number | null {
  const printed = jsonOrNull<{ score: number }>(output.trim().split('\n').at(-1) ?? '');
  return printed && Number.isFinite(printed.score) ? printed.score : null;
}

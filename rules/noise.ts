import { jsonOrNull } from './or-else.js';
import { type Block, chanceOfLead } from './rank-test.js';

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

/**
 * The rounds at which a block ends. Within a block the order of the runs is random, so noise of any
 * shape is as likely to favour either side. Short blocks follow a drift; long ones prove more.
 */
const BLOCK_ENDS = [1, 2, 3, 9, 13, 17, 21, 25, 29, 33, 37, 41, 45, 49];

/** By round: the race goes on only if equals would have such a lead no more often than this. */
const TESTED_ROUNDS = new Map([
  [9, 0.5],
  [17, 0.2],
  [25, 0.05],
  [37, 0.008],
  [49, 0],
]);
// Testing after every round would give luck too many chances. Five tests at this rate, and the
// exception for steady scores, keep false wins under 0.1%.
const FALSE_WIN_PER_TEST = 0.00017;
const HOPELESS = 0.02;

const FEWEST_ROUNDS = 3;
// A coarse clock can repeat itself by chance: for equals, 1 in 4 a round at worst, so 0.006% in 7.
// That holds only for blocks of one round, in which a slow spell cannot fall on one side alone.
const STEADY_SCORES = 7;
const FAR_BEHIND = 10;

const NO_SCORES: Scores = { champion: [], challenger: [] };

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  // Halved first, as the sum of two finite numbers may not be.
  return (sorted[Math.floor(middle)] ?? Number.NaN) / 2 + (sorted[Math.ceil(middle)] ?? 0) / 2;
}

function blocksOf(low: number[], high: number[]): Block[] {
  return BLOCK_ENDS.filter((end) => end <= low.length).map((end, at) => {
    const start = BLOCK_ENDS[at - 1] ?? 0;
    return { low: low.slice(start, end), high: high.slice(start, end) };
  });
}

function isSteady(scores: number[]): boolean {
  return scores.length >= STEADY_SCORES && scores.every((score) => score === scores[0]);
}

/**
 * Ask after each block, a round being one score of each side. `earlier` scores were not taken in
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
  const areSteady = sides.every((side) => isSteady([...earlier[side], ...scores[side]]));
  if (areSteady && rounds === FEWEST_ROUNDS) return as(isEnough ? 'better' : 'not-better');

  const theirs = scores.champion.map((score) => sign * score);
  const ours = scores.challenger.map((score) => sign * score);
  if (Math.min(...ours) >= Math.max(...theirs)) return as('not-better');

  const promising = TESTED_ROUNDS.get(rounds);
  if (promising === undefined) return as('undecided');
  const luck = chanceOfLead(blocksOf(ours, theirs));
  if (isEnough && luck <= FALSE_WIN_PER_TEST) return as('better');

  const needed = theirs.map((score) => score - margin * Math.abs(champion));
  const isHopeless = luck > promising || chanceOfLead(blocksOf(needed, ours)) <= HOPELESS;
  return as(isHopeless ? 'not-better' : 'undecided');
}

/** Whether scores that were not taken in turn are too far apart for any load to explain. */
export function isFarBehind({ champion, challenger }: Scores, { direction }: Goal): boolean {
  const [low, high] = direction === 'minimize' ? [champion, challenger] : [challenger, champion];
  const areReliable = low.length >= FEWEST_ROUNDS && low.every((score) => score > 0);
  return areReliable && Math.min(...high) >= FAR_BEHIND * Math.max(...low);
}

/** Measures both sides in turn until the scores decide. Any fixed order would match some rhythm. */
export async function race(
  measure: (side: keyof Scores) => Promise<number>,
  goal: Goal,
  earlier = NO_SCORES,
  random = Math.random,
): Promise<Comparison> {
  const scores: Scores = { champion: [], challenger: [] };
  for (const end of BLOCK_ENDS) {
    const left = (side: keyof Scores): number => end - scores[side].length;
    for (let runs = 2 * left('champion'); runs > 0; runs--) {
      const side = random() * runs < left('champion') ? 'champion' : 'challenger';
      scores[side].push(await measure(side));
    }
    const comparison = compareScores(scores, goal, earlier);
    if (comparison.kind !== 'undecided') return comparison;
  }
  return { ...compareScores(scores, goal, earlier), kind: 'not-better' };
}

export function lastLine(output: string): string {
  return output.trim().split('\n').at(-1)?.trim() ?? '';
}

/** The keys of a last line of JSON. Python's `NaN` and `Infinity` count as null. */
export function lastObject(output: string): Record<string, unknown> {
  const json = lastLine(output).replace(
    /("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity/g,
    (_, text) => text ?? 'null',
  );
  return jsonOrNull<Record<string, unknown>>(json) ?? {};
}

/** The number in a last line of the form `{"score": n}`. */
export function scoreIn(output: string): number | null {
  const { score } = lastObject(output);
  return typeof score === 'number' && Number.isFinite(score) ? score : null;
}

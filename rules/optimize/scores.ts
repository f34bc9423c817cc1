import type { Problem } from '../../schemas/optimize/problem.js';
import { count } from '../text.js';

export function isAtLeastAsGood(score: number, other: number, { score: goal }: Problem): boolean {
  return goal.direction === 'minimize' ? score <= other : score >= other;
}

function rounded(score: number, digits: number): number {
  const isWhole = Math.abs(score) >= 10 ** (digits - 1);
  return isWhole ? Math.round(score) : Number(score.toPrecision(digits));
}

/** Four digits, or as many as tell it from the other scores; whole numbers stay whole. */
export function scoreText(score: number, ...others: number[]): string {
  const readsLike = (other: number, digits: number): boolean =>
    other !== score && rounded(other, digits) === rounded(score, digits);
  let digits = 4;
  while (digits < 17 && others.some((other) => readsLike(other, digits))) digits++;
  return String(rounded(score, digits));
}

/** Writes any of these scores, so that no two different ones read the same. */
export function scoreWriter(scores: number[]): (score: number) => string {
  const sorted = [...new Set(scores)].sort((a, b) => a - b);
  const neighbours = new Map(
    sorted.map((score, at) => [score, sorted.slice(Math.max(0, at - 1), at + 2)]),
  );
  return (score) => scoreText(score, ...(neighbours.get(score) ?? []));
}

export function describeSamples(samples: number[]): string {
  const [least, most] = [Math.min(...samples), Math.max(...samples)];
  if (samples.length === 1) return 'measured once';
  const runs = count(samples.length, 'run');
  if (least === most) return `the same in ${runs}`;
  return `the median of ${runs} from ${scoreText(least, most)} to ${scoreText(most, least)}`;
}

export function areExact(samples: number[]): boolean {
  return samples.length > 1 && new Set(samples).size === 1;
}

/** How `score` compares with `from`, such as `12% lower` or `40 times higher`. */
export function changeText(from: number, score: number): string {
  if (score === from) return 'the same';
  const way = score < from ? 'lower' : 'higher';
  if (from <= 0 || score <= 0) return `${scoreText(Math.abs(score - from))} ${way}`;

  const factor = Math.max(score / from, from / score);
  if (factor >= 2) return `${Number(factor.toPrecision(3))} times ${way}`;
  return `${Number(((100 * Math.abs(score - from)) / from).toPrecision(2))}% ${way}`;
}

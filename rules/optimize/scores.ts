import type { Problem } from '../../schemas/optimize/problem.js';

export function isAtLeastAsGood(score: number, other: number, { score: goal }: Problem): boolean {
  return goal.direction === 'minimize' ? score <= other : score >= other;
}

/** Four digits, which is more than a measurement holds; whole numbers stay whole. */
export function scoreText(score: number): string {
  return String(Math.abs(score) >= 1000 ? Math.round(score) : Number(score.toPrecision(4)));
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

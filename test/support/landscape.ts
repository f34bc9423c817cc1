import { createHash } from 'node:crypto';

// A seeded problem with a local optimum. A program is an approach and four parameters, such as
// `b 3 0 4 1`, and lower scores are better. The baseline is approach `a` at its best. Approach `b`
// can do better, but a first draft of it rarely does.
const BEST_SCORES: Record<string, number> = { a: 50, b: 35, c: 60, d: 70 };
const REWRITES = 0.3;
const GOOD_EDITS = 0.7;

export const BASELINE = 'a 0 0 0 0';
export const LOCAL_OPTIMUM = 50;

export function scoreOf(program: string): number {
  const [approach = '', ...parameters] = program.split(' ');
  return parameters.reduce((sum, each) => sum + 3 * Number(each), BEST_SCORES[approach] ?? 0);
}

/** A coder that sees only the program that it starts from. It edits one parameter, or starts afresh. */
export function edited(program: string, seed: string): string {
  const draws = [...createHash('sha256').update(seed).digest()].map((byte) => byte / 256);
  const draw = (): number => draws.pop() ?? 0;
  const below = (limit: number): number => Math.floor(draw() * limit);
  const [approach, ...words] = program.split(' ');
  const parameters = words.map(Number);

  if (draw() < REWRITES) return ['abcd'[below(4)], ...parameters.map(() => below(7))].join(' ');
  const worst = Math.max(...parameters);
  if (worst > 0 && draw() < GOOD_EDITS) parameters[parameters.indexOf(worst)] = 0;
  else parameters[below(4)] = worst + 1;
  return [approach, ...parameters].join(' ');
}

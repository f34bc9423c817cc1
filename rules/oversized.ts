import type { Problem } from '../schemas/optimize/problem.js';
import { refuse } from './gate/refusals.js';
import { isOfCandidate } from './optimize/paths.js';

/** Why edits are refused whose snapshot left these files out. A coder's other files never count. */
export function whyOversized(leftOut: string[], problem?: Problem): string | null {
  const missed = leftOut.filter((path) => !problem || isOfCandidate(problem, path));
  return missed.length === 0 ? null : refuse.tooLarge(missed).message;
}

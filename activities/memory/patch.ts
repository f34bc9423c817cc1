import { headOf } from '../../rules/text.js';

const LONGEST_DIFF = 40_000;
const LEAST_SHARE = 2000;

/** The files' patches as one text of bounded size, in which a large one leaves space for the rest. */
export function boundedDiff(patches: string[]): string {
  const whole = patches.join('');
  if (whole.length <= LONGEST_DIFF) return whole;
  const share = Math.max(LEAST_SHARE, Math.floor(LONGEST_DIFF / patches.length));
  return headOf(patches.map((patch) => headOf(patch, share)).join('\n'), LONGEST_DIFF);
}

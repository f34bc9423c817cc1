import type { Spend } from '../schemas/run-state.js';

// What a call will cost, judged from the calls so far. Prices are kept under a key: the role, or a
// coder's model. The budget holds as long as the three assumptions below do.

/** No call costs more than this many times the most expensive of its key so far. */
const SPREAD_WITHIN_KEY = 1.5;
/** No key costs more than this many times the cheapest. */
const SPREAD_BETWEEN_KEYS = 50;
/** While no call has cost anything, none costs more than this. */
const HIGHEST_FIRST_USD = 10;

function pricesIn({ dearest }: Spend): number[] {
  return Object.values(dearest).filter((usd) => usd !== undefined);
}

/** The key's most expensive call; before its first, any key's; before any, null. */
export function likelyPrice(spend: Spend, key: string): number | null {
  const all = pricesIn(spend);
  return spend.dearest[key] ?? (all.length > 0 ? Math.max(...all) : null);
}

export function dearestCall(spend: Spend): number {
  return Math.max(0, ...pricesIn(spend));
}

/** The most that a call can cost. With `oneAgent`, a role that cost nothing shows that all do. */
export function highestPrice(spend: Spend, key: string, oneAgent: boolean): number {
  const isSure = (each: string): boolean => !spend.unsure?.includes(each);
  const own = spend.dearest[key];
  if (own !== undefined && isSure(key)) return SPREAD_WITHIN_KEY * own;

  if (oneAgent && likelyPrice(spend, key) === 0 && dearestCall(spend) === 0) return 0;

  const paid = Object.keys(spend.dearest)
    .filter(isSure)
    .map((each) => spend.dearest[each] ?? 0)
    .filter((usd) => usd > 0);
  const guess = paid.length > 0 ? SPREAD_BETWEEN_KEYS * Math.min(...paid) : HIGHEST_FIRST_USD;
  return Math.max(guess, dearestCall(spend));
}

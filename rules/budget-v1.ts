import type { Spend } from '../schemas/run-state.js';
import {
  type Budget,
  callsLeft,
  ceiling,
  grant,
  type Reservation,
  type ReservationRequest,
} from './budget.js';
import { likelyPrice } from './call-prices.js';
import { addDollars } from './money.js';

/** The rule of format version 1, which its histories replay under: it trusts every reservation. */
export function reserveAsV1(
  budget: Budget,
  spend: Spend,
  request: ReservationRequest,
): Reservation {
  const { priceKey, running } = request;
  const reserved = addDollars(...running.map(({ usd }) => usd));
  const free = addDollars(ceiling(budget), -spend.usd, -reserved);
  const likely = likelyPrice(spend, priceKey);

  const affordable = likely === null ? free > 0 : free >= likely;
  if (affordable && callsLeft(budget, spend) > running.length) {
    return grant(budget, spend, request, free);
  }
  return { kind: running.length > 0 ? 'later' : 'refused' };
}

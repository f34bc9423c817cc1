import type { OrderTargets } from '../../rules/orders.js';
import type { ImproveState } from '../../schemas/improve/state.js';

/** A failed run has no team running. */
export function improveOrderTargets({ ledger }: ImproveState): OrderTargets {
  return { runningTeams: [], ledger };
}

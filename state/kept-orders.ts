import { BadInput } from '../schemas/errors.js';
import type { Order, SentOrder } from '../schemas/orders.js';
import type { EngineState } from '../schemas/run-state.js';
import type { RunView } from '../schemas/view.js';
import { readStored, store } from '../system/files.js';
import { applyOrder } from './fold/run.js';
import { readFinalState } from './identity.js';
import { stateOfJob } from './jobs.js';
import { withStateLock } from './lock.js';
import { statePaths } from './paths.js';

// A failed run has no workflow to take an order, so the order is kept here until the run resumes.

export function canBeKept({ type }: Order): boolean {
  return ['steer', 'withdraw', 'limits', 'focus', 'drop'].includes(type);
}

export async function readKeptOrders(stateDir: string): Promise<SentOrder[]> {
  return (await readStored<SentOrder[]>(statePaths(stateDir).keptOrders)) ?? [];
}

function update(stateDir: string, change: (kept: SentOrder[]) => SentOrder[]): Promise<void> {
  const { keptOrders } = statePaths(stateDir);
  return withStateLock(stateDir, 'kept-orders', async () =>
    store(keptOrders, change(await readKeptOrders(stateDir))),
  );
}

/** The run as it will be once these orders are applied. */
export function withOrders(view: RunView, orders: SentOrder[]): RunView {
  const next = { ...view, steering: [...view.steering], directives: [...view.directives] };
  const stamp = { at: view.updated_at, iteration: null, team: null };
  for (const sent of orders) applyOrder(next, { ...stamp, ...sent, type: 'steered', outcome: '' });
  return next;
}

/** Checks the order as the workflow would, and keeps it. Returns a sentence that says so. */
export async function keepOrder(stateDir: string, view: RunView, sent: SentOrder): Promise<string> {
  const state = (await readFinalState(stateDir))?.state as EngineState;
  const targets = stateOfJob(view.job).orderTargets?.(state) ?? null;
  // It needs the schemas, which `cih status` should not load along with this file.
  const { whyRefused } = await import('../rules/orders.js');

  await update(stateDir, (kept) => {
    const { directives } = withOrders(view, kept);
    const reason = whyRefused(sent.order, { ...state, directives }, targets);
    if (reason) throw new BadInput(reason);
    return [...kept, sent];
  });
  return `The order is kept: ${view.run_id} has failed, and takes it when cih resume continues it.`;
}

export function discardKeptOrder(stateDir: string, { id }: SentOrder): Promise<void> {
  return update(stateDir, (kept) => kept.filter((sent) => sent.id !== id));
}

/** The kept orders that set limits. The run resumes with those, or it might end at once. */
export async function keptLimits(
  stateDir: string,
): Promise<{ ids: string[]; limits: Record<string, unknown> }> {
  const kept = (await readKeptOrders(stateDir)).flatMap(({ id, order }) =>
    order.type === 'limits' ? { id, ...order } : [],
  );
  return {
    ids: kept.map(({ id }) => id),
    limits: Object.assign({}, ...kept.map(({ limits }) => limits)),
  };
}

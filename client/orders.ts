import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApplicationFailure,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import { BadInput, Refusal } from '../schemas/errors.js';
import type { Order, SentOrder } from '../schemas/orders.js';
import type { Identity } from '../state/identity.js';
import { readView } from '../state/journal.js';
import { assertNoSecrets } from '../workers/secrets.js';
import { orderUpdate } from '../workflows/messages.js';
import { persist, workflowStatus } from './calls.js';
import { HostGone, Unreachable } from './errors.js';
import { type Host, type HostOptions, withHost } from './host.js';
import { isSealed, requireIdentity } from './runs.js';

export class RunEnded extends Refusal {}

function ended({ run_id }: Identity): RunEnded {
  return new RunEnded(`${run_id} has ended, so it takes no orders; cih resume carries it on`);
}

export function stamp(order: Order, source: string): SentOrder {
  assertNoSecrets({ 'the order': Object.values(order).flat() });
  return { id: randomUUID(), source, order };
}

export function deliver(
  host: Host,
  identity: Identity,
  sent: SentOrder,
  tries = 60,
): Promise<string> {
  const handle = host.client.workflow.getHandle(identity.workflow_id);

  return persist(host, tries, async () => {
    try {
      return await handle.executeUpdate(orderUpdate, { args: [sent], updateId: sent.id });
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) throw ended(identity);
      if (!(error instanceof WorkflowUpdateFailedError)) throw error;
      const { cause } = error;
      const refused = cause instanceof ApplicationFailure && cause.type === 'Refused';
      if (!refused) throw ended(identity);
      // A decision that came too late was not wrong to give.
      throw 'hash' in sent.order ? new Refusal(cause.message) : new BadInput(cause.message);
    }
  });
}

/** Gives a run an order, whether or not a process is running it. It starts no agent call. */
export async function sendOrder(
  stateDir: string,
  order: Order,
  options: HostOptions & { source?: string } = {},
): Promise<string> {
  const identity = await requireIdentity(stateDir);
  if (await isSealed(stateDir, await readView(stateDir))) throw ended(identity);
  const sent = stamp(order, options.source ?? 'client');

  return withHost(stateDir, identity, options, async (host) => {
    const outcome = await deliverSomehow(host, identity, sent);
    if (order.type === 'stop' && order.when === 'now') await untilClosed(host, identity, options);
    return outcome;
  });
}

async function deliverSomehow(host: Host, identity: Identity, sent: SentOrder): Promise<string> {
  // A cluster's own workers get the first chance, as one on standby holds up other runs' work.
  if (host.owner && identity.cluster) {
    try {
      return await deliver(host, identity, sent, 1);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
    }
  }
  if (host.owner) await host.standBy();
  return deliver(host, identity, sent);
}

async function untilClosed(host: Host, identity: Identity, options: HostOptions): Promise<void> {
  try {
    while ((await workflowStatus(host, identity)) === 'RUNNING') await sleep(100, null, options);
  } catch (error) {
    // The owner leaves when the run has ended.
    if (!(error instanceof HostGone)) throw error;
  }
}

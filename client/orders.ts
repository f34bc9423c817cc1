import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApplicationFailure,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import { assertNoSecrets } from '../activities/sandbox/config-secrets.js';
import { BadInput, onError, Refusal } from '../schemas/errors.js';
import type { Order, SentOrder } from '../schemas/orders.js';
import type { Identity } from '../state/identity.js';
import { readView } from '../state/journal.js';
import { canBeKept, discardKeptOrder, keepOrder, readKeptOrders } from '../state/kept-orders.js';
import { tryLock } from '../state/lock.js';
import { statePaths } from '../state/paths.js';
import { fullDisk, readStall } from '../state/stall.js';
import { clearStopRequest, requestStop } from '../state/stop-request.js';
import { orderUpdate } from '../workflows/messages.js';
import { checkStall } from './check-stall.js';
import { HostGone, RunEnded, Stalled, Unreachable } from './errors.js';
import { type Host, withHost } from './host.js';
import type { DriveOptions, HostOptions } from './options.js';
import { withRetry, workflowStatus } from './retry.js';
import { isExported, requireIdentity } from './runs.js';

const TRIES_ON_FULL_DISK = 3;
const POLLS_PER_CHECK = 20;

function ended({ run_id }: Identity): RunEnded {
  return new RunEnded(`${run_id} has ended, so it takes no orders; cih resume continues it`);
}

export function stamp(order: Order, source: string): SentOrder {
  assertNoSecrets({ 'the order': Object.values(order).flat() });
  return { id: randomUUID(), source, order };
}

/** Throws `Stalled` if the run cannot act on an order, however long the caller waits. */
async function assertNotStalled(host: Host, identity: Identity): Promise<void> {
  const health = await checkStall(host, identity);
  if (health.kind === 'stalled') throw new Stalled(health.wait);
}

async function update(host: Host, identity: Identity, sent: SentOrder): Promise<string> {
  const handle = host.client.workflow.getHandle(identity.workflow_id);
  try {
    return await handle.executeUpdate(orderUpdate, { args: [sent], updateId: sent.id });
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) throw ended(identity);
    if (!(error instanceof WorkflowUpdateFailedError)) throw error;
    const { cause } = error;
    const refused = cause instanceof ApplicationFailure && cause.type === 'Refused';
    if (!refused) throw ended(identity);
    // A decision that came too late was valid when it was given, so it is not bad input.
    throw 'hash' in sent.order ? new Refusal(cause.message) : new BadInput(cause.message);
  }
}

export async function deliver(
  host: Host,
  identity: Identity,
  sent: SentOrder,
  tries = 60,
): Promise<string> {
  for (let tried = 1; ; tried++) {
    try {
      return await withRetry(host, 1, () => update(host, identity, sent));
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      await assertNotStalled(host, identity);
      const full = tried >= TRIES_ON_FULL_DISK && (await fullDisk(host.stateDir));
      if (full) throw new Stalled(full);
      if (tried >= tries) throw error;
      await sleep(500);
    }
  }
}

/** Gives a run the orders that were kept while it had failed. Their ids make a repeat harmless. */
export async function deliverKept(
  host: Host,
  identity: Identity,
  { say, inConfig = [] }: HostOptions & { inConfig?: string[] },
): Promise<void> {
  for (const sent of await readKeptOrders(host.stateDir)) {
    try {
      if (!inConfig.includes(sent.id)) await deliver(host, identity, sent);
    } catch (error) {
      if (error instanceof RunEnded) return;
      if (!(error instanceof BadInput)) throw error;
      say?.(`A kept ${sent.order.type} order no longer applies: ${error.message}`);
    }
    await discardKeptOrder(host.stateDir, sent);
  }
}

/** Gives a run an order, whether or not a process is running it. It starts no agent call. */
export async function sendOrder(
  stateDir: string,
  order: Order,
  options: DriveOptions,
): Promise<string> {
  const identity = await requireIdentity(stateDir);
  const view = await readView(stateDir);
  const sent = stamp(order, options.source ?? 'client');
  if (await isExported(stateDir, view)) {
    if (view?.status === 'failed' && canBeKept(order)) return keepOrder(stateDir, view, sent);
    throw ended(identity);
  }

  if (order.type !== 'stop' || order.when !== 'now')
    return withHost(stateDir, identity, options, (host) => deliverWithWorker(host, identity, sent));

  // A resume waits for this lock, so that it cannot overtake the stop. A stop goes on without it.
  const lock = await tryLock(statePaths(stateDir).stopCommand).catch(() => null);
  try {
    return await withHost(stateDir, identity, options, (host) =>
      stopNow(host, identity, sent, options),
    );
  } finally {
    await lock?.release();
  }
}

async function deliverWithWorker(host: Host, identity: Identity, sent: SentOrder): Promise<string> {
  // A cluster's own workers get the first chance, as a standby worker delays other runs' work.
  if (host.owner && identity.cluster) {
    const outcome = await deliver(host, identity, sent, 1).catch(onError(Unreachable, null));
    if (outcome !== null) return outcome;
  }
  if (host.owner) await host.startStandbyWorker();
  return deliver(host, identity, sent);
}

async function stopNow(
  host: Host,
  identity: Identity,
  sent: SentOrder,
  options: HostOptions,
): Promise<string> {
  const isRunning = async () => (await workflowStatus(host, identity)) === 'RUNNING';
  // The workflow takes no order until its first activity has ended.
  const isOpening = (await readView(host.stateDir)) === null && (await isRunning());
  if (isOpening) await requestStop(host.stateDir);

  const outcome = await deliverWithWorker(host, identity, sent).catch(async (error) => {
    if (isOpening) clearStopRequest(host.stateDir);
    if (!(error instanceof RunEnded) || !(await isRunning())) throw error;
    // The run takes no more orders, but its last activities can still be cut short.
    await requestStop(host.stateDir);
    return 'The run was ending already, and was told to cut its last steps short.';
  });

  try {
    for (let polls = 1; await isRunning(); polls++) {
      if (polls % POLLS_PER_CHECK === 0) await assertNotStalled(host, identity);
      await sleep(100, null, options);
    }
  } catch (error) {
    // The owner leaves when the run has ended, or has stalled.
    if (!(error instanceof HostGone)) throw error;
    const stall = await readStall(host.stateDir);
    if (stall) throw new Stalled(stall);
  }
  return outcome;
}

import { setTimeout as sleep } from 'node:timers/promises';
import { isGrpcServiceError, WorkflowNotFoundError } from '@temporalio/client';
import { messageOf, onError, Refusal } from '../schemas/errors.js';
import type { Identity } from '../state/identity.js';
import { HostGone, Unreachable } from './errors.js';
import type { Host } from './host.js';

// Cancelled, unknown, deadline exceeded, resource exhausted, failed precondition (a starved worker's
// workflow task has timed out), aborted, internal, unavailable.
const TRANSIENT_CODES = [1, 2, 4, 8, 9, 10, 13, 14];
const CALL_MS = 5000;

export type HostConnection = Pick<Host, 'client' | 'cluster' | 'alive'>;

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}

function isTransient(error: unknown): boolean {
  const root = rootOf(error);
  if (isGrpcServiceError(root)) return TRANSIENT_CODES.includes(root.code);
  return /Failed to connect/i.test(messageOf(root));
}

/** Makes a call that is safe to repeat, through a restart of the server. */
export async function withRetry<T>(
  host: HostConnection,
  tries: number,
  call: () => Promise<T>,
): Promise<T> {
  for (let tried = 1; ; tried++) {
    try {
      return await host.client.withDeadline(Date.now() + CALL_MS, call);
    } catch (error) {
      if (!(await host.alive())) throw new HostGone();
      const cause = messageOf(rootOf(error));
      if (!isTransient(error)) {
        if (!isGrpcServiceError(rootOf(error))) throw error;
        throw new Refusal(`Temporal at ${host.cluster.address} refused a call: ${cause}`);
      }
      if (tried >= tries) {
        throw new Unreachable(`Temporal at ${host.cluster.address} does not answer: ${cause}`);
      }
      await sleep(500);
    }
  }
}

/** `RUNNING`, another of Temporal's status names, or `MISSING`. */
export function workflowStatus(
  host: HostConnection,
  identity: Identity,
  tries = 6,
): Promise<string> {
  return withRetry(host, tries, async () => {
    const handle = host.client.workflow.getHandle(identity.workflow_id);
    const found = await handle.describe().catch(onError(WorkflowNotFoundError, null));
    const name = found?.status.name ?? 'MISSING';
    return name === 'CONTINUED_AS_NEW' ? 'RUNNING' : name;
  });
}

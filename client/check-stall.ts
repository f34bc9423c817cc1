import { onError } from '../schemas/errors.js';
import type { Wait } from '../schemas/events.js';
import type { Identity } from '../state/identity.js';
import { storeStall } from '../state/stall.js';
import { Unreachable } from './errors.js';
import { findFailure } from './failure.js';
import type { Host } from './host.js';
import { type HostConnection, withRetry } from './retry.js';

/** How long a new worker gets to get past a failure from before it started. */
const GRACE_MS = 20_000;

export type Health =
  | { kind: 'healthy' }
  | { kind: 'unreachable' }
  /** It was failing before this process started its worker, which may be the fix. */
  | { kind: 'retrying' }
  | { kind: 'stalled'; wait: Wait };

/** Asks the server whether the run can move, and brings the state folder's stall up to date. */
export async function checkStall(
  host: HostConnection & Pick<Host, 'stateDir' | 'workerStartedAt'>,
  { workflow_id }: Identity,
): Promise<Health> {
  const asked = withRetry(host, 1, () => findFailure(host.client, workflow_id));
  const failure = await asked.catch(onError(Unreachable, 'unreachable'));
  if (failure === 'unreachable') return { kind: failure };

  const since = host.workerStartedAt ?? 0;
  if (failure && failure.at < since && Date.now() < since + GRACE_MS) return { kind: 'retrying' };

  await storeStall(host.stateDir, failure?.wait ?? null);
  return failure ? { kind: 'stalled', wait: failure.wait } : { kind: 'healthy' };
}

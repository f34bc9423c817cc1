import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity } from '../state/identity.js';
import { tryLock } from '../state/lock.js';
import { statePaths } from '../state/paths.js';
import { signingCodec, signingKey } from '../state/signing.js';
import { embeddedCluster } from '../workers/cluster.js';
import { startServer } from '../workers/server/server.js';
import { startWorker } from '../workers/worker.js';
import { assertIntact } from './intact.js';
import { isOwned } from './runs.js';
import { ownersServer } from './server-lock.js';

const POLL_MS = 100;

interface ViewerOptions {
  signal: AbortSignal;
  say(line: string): void;
  /** Gets the Web UI's address, and gets it again if it changes. */
  onAddress(uiUrl: string): void;
}

/** The run's own page in the Web UI at `uiUrl`. It leads to the latest iteration. */
export function pageOf(uiUrl: string, { cluster, workflow_id }: Identity): string {
  const path = ['namespaces', cluster?.namespace ?? 'default', 'workflows', workflow_id];
  return `${uiUrl.replace(/\/+$/, '')}/${path.map(encodeURIComponent).join('/')}`;
}

/** Keeps the embedded server's Web UI up, until the signal aborts. */
export async function keepUiUp(stateDir: string, options: ViewerOptions): Promise<void> {
  let known = '';
  const onAddress = (uiUrl: string): void => {
    if (uiUrl !== known) options.onAddress(uiUrl);
    known = uiUrl;
  };

  while (!options.signal.aborted) {
    const lock = (await isOwned(stateDir)) ? null : await tryLock(statePaths(stateDir).server);
    if (lock) await serveWhileUnowned(stateDir, { ...options, onAddress }).finally(lock.release);

    const server = await ownersServer(stateDir);
    if (server) onAddress(server.uiUrl);
    await sleep(POLL_MS);
  }
}

/** Serves the run for as long as it has no owner. */
async function serveWhileUnowned(
  stateDir: string,
  { signal, say, onAddress }: ViewerOptions,
): Promise<void> {
  await assertIntact(stateDir);
  const key = await signingKey(stateDir, 'make');
  const server = await startServer(stateDir, say);
  try {
    // Details and queries need a worker. This one has no activities, so it cannot call an agent.
    const dataConverter = { payloadCodecs: [signingCodec(key)] };
    const worker = await startWorker({ ...embeddedCluster(server.address), dataConverter }, {});
    try {
      onAddress(server.uiUrl);
      const failed = Promise.race([server.failed, worker.failed]);
      await Promise.race([failed, untilOwnedOrAborted(stateDir, signal)]);
    } finally {
      await worker.stop();
    }
  } finally {
    await server.stop();
  }
}

async function untilOwnedOrAborted(stateDir: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && !(await isOwned(stateDir))) await sleep(POLL_MS);
}

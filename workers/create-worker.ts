import { setMaxListeners } from 'node:events';
import { createActivities } from '../activities/index.js';
import type { ClusterLocation } from '../state/identity.js';
import type { Cluster } from './cluster.js';
import { connectClient } from './connection.js';
import { type RunningWorker, startWorker } from './worker.js';

interface WorkerSetup {
  /** Null on the embedded server. */
  location: ClusterLocation | null;
  activated: Promise<void>;
}

/** A worker with cih's own activities. */
export async function createWorker(
  cluster: Cluster,
  { location, activated }: WorkerSetup,
): Promise<RunningWorker> {
  const { client, close } = connectClient(cluster);
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);

  const dependencies = { client, cluster: location, activated, shutdown: shutdown.signal };
  const worker = await startWorker(cluster, createActivities(dependencies), undefined, {
    alone: location === null,
  });
  return {
    failed: worker.failed,
    async stop() {
      const stopped = worker.stop();
      shutdown.abort();
      await stopped;
      await close();
    },
  };
}

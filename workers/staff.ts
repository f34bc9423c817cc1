import { setMaxListeners } from 'node:events';
import { hireDeputy } from '../activities/git/deputy.js';
import { createActivities } from '../activities/index.js';
import type { ClusterPlace } from '../state/identity.js';
import type { Cluster } from './cluster.js';
import { linkTo } from './connection.js';
import { type RunningWorker, startWorker } from './worker.js';

export interface Post {
  /** Null on the embedded server. */
  place: ClusterPlace | null;
  onDuty: Promise<void>;
}

/** A worker with cih's own activities. */
export async function staff(cluster: Cluster, { place, onDuty }: Post): Promise<RunningWorker> {
  hireDeputy();
  const link = linkTo(cluster);
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);

  const dependencies = { client: link.client, cluster: place, onDuty, shutdown: shutdown.signal };
  const worker = await startWorker(cluster, createActivities(dependencies), undefined, {
    alone: place === null,
  });
  return {
    failed: worker.failed,
    async stop() {
      const stopped = worker.stop();
      shutdown.abort();
      await stopped;
      await link.close();
    },
  };
}

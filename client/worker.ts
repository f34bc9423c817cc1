import { BadInput } from '../schemas/errors.js';
import { clusterFrom } from '../workers/cluster.js';
import { createWorker } from '../workers/create-worker.js';
import { locationOf } from './choose-cluster.js';
import type { HostOptions } from './options.js';

/** Works for every run on a cluster's task queue, until the signal aborts. */
export async function serve(options: HostOptions & { signal: AbortSignal }): Promise<void> {
  const { signal, say } = options;
  const cluster = await clusterFrom(options);
  if (!cluster)
    throw new BadInput('a worker needs a cluster; give --address or set TEMPORAL_ADDRESS');

  const worker = await createWorker(cluster, {
    location: locationOf(cluster),
    activated: Promise.resolve(),
  });
  say?.(
    `Working on task queue ${cluster.taskQueue}, in namespace ${cluster.namespace} at ${cluster.address}`,
  );
  const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
  try {
    if (!signal.aborted) await Promise.race([aborted, worker.failed]);
  } finally {
    await worker.stop();
  }
}

import { BadInput } from '../schemas/errors.js';
import type { ClusterLocation, Identity } from '../state/identity.js';
import {
  type Cluster,
  type ClusterFlags,
  clusterFrom,
  embeddedCluster,
} from '../workers/cluster.js';

export function locationOf({ address, namespace, taskQueue }: Cluster): ClusterLocation {
  return { address, namespace, task_queue: taskQueue };
}

/** The cluster for a new run, or null for the embedded server. */
export async function chosenCluster(flags: ClusterFlags): Promise<Cluster | null> {
  const cluster = await clusterFrom(flags);
  // Refuses the flags that make no sense without an address.
  if (!cluster) embeddedCluster('', flags);
  return cluster;
}

/** A run stays where its history is. Only the address may change, as a cluster can have several. */
export async function clusterOf(identity: Identity, flags: ClusterFlags): Promise<Cluster | null> {
  const { cluster: location, run_id } = identity;
  if (!location) {
    if (flags.address === undefined) return null;
    throw new BadInput(`${run_id} is on its own embedded server; drop --address`);
  }

  const { namespace, task_queue: taskQueue } = location;
  if (
    (flags.namespace ?? namespace) !== namespace ||
    (flags.taskQueue ?? taskQueue) !== taskQueue
  ) {
    throw new BadInput(`${run_id} is in namespace ${namespace}, on task queue ${taskQueue}`);
  }
  return clusterFrom({ address: flags.address ?? location.address, namespace, taskQueue });
}

import { BadInput } from '../schemas/errors.js';
import type { ClusterLocation, Identity } from '../state/identity.js';
import { type Cluster, type ClusterFlags, clusterFrom } from '../workers/cluster.js';

export function locationOf({ address, namespace, taskQueue }: Cluster): ClusterLocation {
  return { address, namespace, task_queue: taskQueue };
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

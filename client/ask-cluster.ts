import type { Identity } from '../state/identity.js';
import type { ClusterFlags } from '../workers/cluster.js';
import { connectClient } from '../workers/connection.js';
import { checkStall } from './check-stall.js';
import { clusterOf } from './choose-cluster.js';
import { Unreachable } from './errors.js';
import { workflowStatus } from './retry.js';

/** Whether a cluster has the run open. It also brings the state folder's stall up to date. */
export async function askCluster(
  stateDir: string,
  identity: Identity,
  flags: ClusterFlags,
): Promise<'open' | 'closed' | 'unreachable'> {
  const cluster = await clusterOf(identity, flags);
  if (!cluster) return 'closed';

  const { client, close } = connectClient(cluster);
  try {
    const host = { stateDir, client, cluster, alive: async () => true };
    const status = await workflowStatus(host, identity, 1);
    await checkStall(host, identity);
    return status === 'RUNNING' ? 'open' : 'closed';
  } catch (error) {
    if (error instanceof Unreachable) return 'unreachable';
    throw error;
  } finally {
    await close();
  }
}

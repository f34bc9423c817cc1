import type { Identity } from '../state/identity.js';
import type { ClusterFlags } from '../workers/cluster.js';
import { connectClient } from '../workers/connection.js';
import { checkStall } from './check-stall.js';
import { clusterOf } from './choose-cluster.js';
import { Unreachable } from './errors.js';
import { workflowStatus } from './retry.js';
import { isOwned } from './runs.js';

/** Long enough for one process to take a run over from another. */
const POLLS_PER_CHECK = 20;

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

/** Finds out, without connecting a worker, whether something is running a run. */
export class LivenessProbe {
  private pollsUnowned = 0;

  constructor(
    private readonly stateDir: string,
    private readonly identity: Identity,
    private readonly flags: ClusterFlags,
  ) {}

  /** Call it at each poll. It says no only after many polls in a row without an owner. */
  async isAlive(): Promise<boolean> {
    this.pollsUnowned = (await isOwned(this.stateDir)) ? 0 : this.pollsUnowned + 1;
    if (this.pollsUnowned < POLLS_PER_CHECK) return true;
    this.pollsUnowned = 0;
    return (await askCluster(this.stateDir, this.identity, this.flags)) !== 'closed';
  }
}

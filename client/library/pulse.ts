import type { Identity } from '../../state/identity.js';
import { linkTo } from '../../workers/connection.js';
import { workflowStatus } from '../calls.js';
import { Unreachable } from '../errors.js';
import { type ClusterFlags, clusterOf } from '../place.js';
import { isOwned } from '../runs.js';

/** Long enough for one process to take a run over from another. */
const LOOKS_PER_CHECK = 20;

/** Finds out, without taking any part in it, whether something is running a run. */
export class Pulse {
  private looksUnowned = 0;

  constructor(
    private readonly stateDir: string,
    private readonly identity: Identity,
    private readonly flags: ClusterFlags,
  ) {}

  /** To be asked at each look. It takes many in a row to say no. */
  async beats(): Promise<boolean> {
    this.looksUnowned = (await isOwned(this.stateDir)) ? 0 : this.looksUnowned + 1;
    if (this.looksUnowned < LOOKS_PER_CHECK) return true;
    this.looksUnowned = 0;
    return this.isOpenOnCluster();
  }

  private async isOpenOnCluster(): Promise<boolean> {
    const cluster = await clusterOf(this.identity, this.flags);
    if (!cluster) return false;

    const { client, close } = linkTo(cluster);
    try {
      const line = { client, cluster, alive: async () => true };
      return (await workflowStatus(line, this.identity, 1)) === 'RUNNING';
    } catch (error) {
      if (error instanceof Unreachable) return true;
      throw error;
    } finally {
      await close();
    }
  }
}

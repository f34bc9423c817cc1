import type { Identity } from '../state/identity.js';
import type { ClusterFlags } from '../workers/cluster.js';
import { askCluster } from './ask-cluster.js';
import { isOwned } from './runs.js';

/** Long enough for one process to take a run over from another. */
const POLLS_PER_CHECK = 20;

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

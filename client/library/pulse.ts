import type { Identity } from '../../state/identity.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { askCluster } from '../ask-cluster.js';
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
    return (await askCluster(this.stateDir, this.identity, this.flags)) !== 'closed';
  }
}

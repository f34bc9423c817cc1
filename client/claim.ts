import { dirname, join } from 'node:path';
import type { JobConfig } from '../schemas/jobs.js';
import { claimIdentity, type Identity, readIdentity } from '../state/identity.js';
import { withLock } from '../state/lock.js';
import { fullDisk } from '../state/stall.js';
import { type ClusterFlags, clusterFrom, embeddedCluster } from '../workers/cluster.js';
import { locationOf } from './choose-cluster.js';
import { chooseStateDir } from './choose-state-dir.js';
import type { GivenSettings } from './options.js';
import { type PlanOptions, planRun, type RunPlan } from './plan.js';
import { assertNoConflict } from './resume-limits.js';

/** The identity of the config's state folder, which becomes that of a new run if it has none. */
export async function ensureIdentity(config: JobConfig, flags: ClusterFlags): Promise<Identity> {
  const identity = await readIdentity(config.state_dir);
  if (identity) return identity;
  const cluster = await clusterFrom(flags);
  // Refuses the flags that make no sense without an address.
  if (!cluster) embeddedCluster('', flags);
  return claimIdentity(config, cluster && locationOf(cluster));
}

/** As `planRun`, for a plan that will be carried out: commands that start together get one run. */
export async function claimRun(given: GivenSettings, options: PlanOptions): Promise<RunPlan> {
  const plan = await planRun(given, options);
  const stateDir = plan.config.state_dir;
  if (given.state_dir !== undefined || (await readIdentity(stateDir))) return plan;
  // Nothing starts on a full disk, and the lock would need space.
  if (await fullDisk(stateDir)) return plan;

  const winner = await withLock(join(dirname(stateDir), 'starting'), async () => {
    const identity = await readIdentity(await chooseStateDir(given));
    if (!identity) await ensureIdentity(plan.config, options);
    return identity;
  });
  if (!winner) return plan;

  assertNoConflict(winner, winner.config, given);
  return planRun({ ...given, state_dir: winner.config.state_dir }, options);
}

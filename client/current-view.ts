import { setTimeout as sleep } from 'node:timers/promises';
import { jobOf } from '../schemas/job-of.js';
import type { JobConfig } from '../schemas/jobs.js';
import type { RunView } from '../schemas/view.js';
import { fold } from '../state/fold/index.js';
import { readIdentity } from '../state/identity.js';
import { readView } from '../state/journal.js';
import { readKeptOrders, withOrders } from '../state/kept-orders.js';
import { fullDisk, readStall } from '../state/stall.js';
import type { HostOptions } from './options.js';
import { isExported, isOwned } from './runs.js';

const CLUSTER_MS = 2000;

/** The view of a run that has to wait before it could record its start. */
export function unstartedView(config: JobConfig, run_id: string): RunView {
  const stamp = { id: '', at: new Date().toISOString(), iteration: null, team: null };
  const start = { run_id, job: jobOf(config), config, base: '', branch: '' };
  return fold([{ ...stamp, ...start, type: 'run_started', previous_execution: null }]) as RunView;
}

/** The journal's view, with what the run could not record: a stall, or orders kept for it. */
export async function withUnrecorded(
  stateDir: string,
  view: RunView | null,
): Promise<RunView | null> {
  const needsDisk = !view?.finished_at && !view?.wait;
  const wait = (await readStall(stateDir)) ?? (needsDisk ? await fullDisk(stateDir) : null);
  if (!view) {
    const identity = wait && (await readIdentity(stateDir));
    return identity && { ...unstartedView(identity.config, identity.run_id), wait };
  }
  if (wait && !(await isExported(stateDir, view))) return { ...view, wait };
  return view.status === 'failed' ? withOrders(view, await readKeptOrders(stateDir)) : view;
}

/** The run's current state. If it is on a cluster and no process follows it, the cluster is asked. */
export async function currentView(
  stateDir: string,
  options: HostOptions = {},
): Promise<RunView | null> {
  const view = await readView(stateDir);
  const identity = view?.finished_at ? null : await readIdentity(stateDir);
  if (identity?.cluster && !(await isOwned(stateDir))) {
    const { askCluster } = await import('./liveness.js');
    const pending = askCluster(stateDir, identity, options).catch(() => 'unreachable');
    const answer = await Promise.race([pending, sleep(CLUSTER_MS, 'unreachable', { ref: false })]);
    if (answer === 'unreachable') {
      const { address } = identity.cluster;
      options.say?.(`Temporal at ${address} could not be asked, so this may be out of date.`);
    }
  }
  return withUnrecorded(stateDir, view);
}

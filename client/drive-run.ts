import { isDiskFull } from '../schemas/errors.js';
import type { JournalEvent, Wait } from '../schemas/events.js';
import type { JobConfig } from '../schemas/job.js';
import type { Order } from '../schemas/orders.js';
import type { RunView } from '../schemas/view.js';
import { readView } from '../state/journal.js';
import { fullDisk } from '../state/stall.js';
import { keepAwake } from '../workers/keep-awake.js';
import { ensureIdentity } from './claim.js';
import { unstartedView } from './current-view.js';
import { diskBehind, Stalled } from './errors.js';
import { JournalFollower } from './follow.js';
import { type Host, type HostOptions, withHost } from './host.js';
import { loadKeys } from './keys.js';
import type { RunDriver } from './run-driver.js';
import { requireIdentity } from './runs.js';
import { StallWatch } from './stall-watch.js';

export interface DriveOptions extends HostOptions {
  /** False leaves the work to a cluster's own workers. */
  worker?: boolean;
  /** Takes up a run that has ended, under this config's limits. */
  reopen?: boolean;
  /** Given to a run that is in progress already. */
  orders?: Order[];
  /** The ids of the kept orders that this config has taken in, so that none need be sent. */
  inConfig?: string[];
  source?: string;
  onEvent?: (event: JournalEvent) => void;
  /** Called, again and again, once the run has begun or gone on, and can take orders. */
  onUnderWay?: () => void;
  /** Whether to return rather than sit through this wait. Asked when no agent call is running, and never of a full disk. */
  leaveOn?: (wait: Wait) => boolean;
}

/**
 * Starts the run in the config's state folder, or goes on with it, and follows it to its end. It
 * returns earlier, with a wait, if the workflow keeps failing or the disk stays full.
 */
export async function driveRun(config: JobConfig, options: DriveOptions = {}): Promise<RunView> {
  const stateDir = config.state_dir;
  await loadKeys(config);
  const full = await fullDisk(stateDir);
  if (full) return leaveAtStart(config, options, full);

  const identity = await ensureIdentity(config, options);
  const watch = new StallWatch(stateDir, identity.run_id, options);
  const follower = await JournalFollower.from(stateDir, (event) => {
    // The watch tells of a full disk, and only once.
    if (event.type !== 'waiting' || event.wait?.reason !== 'disk') options.onEvent?.(event);
  });
  let driver: RunDriver | undefined;
  const lead = async (host: Host): Promise<RunView> => {
    // `cih clean` may have removed the run before this process held its folder.
    await requireIdentity(stateDir);
    const { RunDriver } = await import('./run-driver.js');
    driver ??= new RunDriver(config, identity, follower, watch, options);
    return driver.drive(host);
  };
  // Temporal's SDK takes as long to load as the server takes to start, so the two go side by side.
  const onLaunch = (): void => {
    if (options.worker !== false) import('../workers/create-worker.js').catch(() => {});
  };

  const letSleep = keepAwake();
  try {
    for (;;) {
      try {
        return await withHost(stateDir, identity, { ...options, onLaunch }, lead);
      } catch (error) {
        const wait = error instanceof Stalled ? error.wait : await diskBehind(error, stateDir);
        if (!wait || options.signal?.aborted) throw error;
        if (wait.reason !== 'disk') await watch.announce(wait);
        else if (await watch.untilRoom(wait)) continue;
        return { ...((await follower.look()) ?? unstartedView(config, identity.run_id)), wait };
      }
    }
  } finally {
    letSleep();
  }
}

/** The run's id is empty if it is new, and the disk has no room even for its identity. */
async function leaveAtStart(
  config: JobConfig,
  options: DriveOptions,
  wait: Wait,
): Promise<RunView> {
  const identity = await ensureIdentity(config, options).catch((error) => {
    if (!isDiskFull(error)) throw error;
  });
  const runId = identity?.run_id ?? '';
  await new StallWatch(config.state_dir, runId, options).announce(wait);
  return { ...((await readView(config.state_dir)) ?? unstartedView(config, runId)), wait };
}

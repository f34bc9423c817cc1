import { isDiskFull } from '../schemas/errors.js';
import type { Wait } from '../schemas/events.js';
import { jobOf } from '../schemas/job-of.js';
import type { JobConfig } from '../schemas/jobs.js';
import type { RunView } from '../schemas/view.js';
import { readView } from '../state/journal.js';
import { fullDisk } from '../state/stall.js';
import { keepAwake } from '../workers/keep-awake.js';
import { ensureIdentity } from './claim.js';
import { unstartedView } from './current-view.js';
import { diskWaitFor, Stalled } from './errors.js';
import { JournalFollower } from './follow.js';
import { type Host, withHost } from './host.js';
import { clientJob } from './jobs.js';
import type { DriveOptions } from './options.js';
import type { RunPlan } from './plan.js';
import type { RunDriver } from './run-driver.js';
import { requireIdentity } from './runs.js';
import { StallWatch } from './stall-watch.js';

/**
 * Starts the run in the config's state folder, or continues it, and follows it to its end. It
 * returns earlier, with a wait, if the workflow keeps failing or the disk stays full.
 */
export async function driveRun(plan: RunPlan, options: DriveOptions): Promise<RunView> {
  const { config } = plan;
  const stateDir = config.state_dir;
  await clientJob(jobOf(config)).loadKeys?.(config);
  const full = await fullDisk(stateDir);
  if (full) return leaveAtStart(config, options, full);

  const identity = await ensureIdentity(config, options);
  const watch = new StallWatch(stateDir, identity.run_id, options);
  const follower = await JournalFollower.from(stateDir, (event) => {
    // The watch announces a full disk, and only once.
    if (event.type !== 'waiting' || event.wait?.reason !== 'disk') options.onEvent?.(event);
  });
  let driver: RunDriver | undefined;
  const driveOn = async (host: Host): Promise<RunView> => {
    // `cih clean` may have removed the run before this process held its folder.
    await requireIdentity(stateDir);
    const { RunDriver } = await import('./run-driver.js');
    driver ??= new RunDriver(plan, identity, follower, watch, options);
    return driver.drive(host);
  };
  // Temporal's SDK takes as long to load as the server takes to start, so the two run in parallel.
  const onLaunch = (): void => {
    if (options.worker !== false) import('../workers/create-worker.js').catch(() => {});
  };

  const allowSleep = keepAwake();
  try {
    for (;;) {
      try {
        return await withHost(stateDir, identity, { ...options, onLaunch }, driveOn);
      } catch (error) {
        const wait = error instanceof Stalled ? error.wait : await diskWaitFor(error, stateDir);
        if (!wait || options.signal?.aborted) throw error;
        if (wait.reason !== 'disk') await watch.announce(wait);
        else if (await watch.waitForSpace(wait)) continue;
        return { ...((await follower.poll()) ?? unstartedView(config, identity.run_id)), wait };
      }
    }
  } finally {
    allowSleep();
  }
}

/** The run's id is empty if it is new, and the disk has no space even for its identity. */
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

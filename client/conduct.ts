import type { RunEvent, Wait } from '../schemas/events.js';
import type { JobConfig } from '../schemas/job.js';
import type { Order } from '../schemas/orders.js';
import type { RunView } from '../schemas/view.js';
import { keepAwake } from '../workers/keep-awake.js';
import { ensureIdentity } from './claim.js';
import type { Conductor } from './conductor.js';
import { Follower } from './follow.js';
import { type Host, type HostOptions, withHost } from './host.js';
import { loadKeys } from './keys.js';

export interface ConductOptions extends HostOptions {
  /** False leaves the work to a cluster's own workers. */
  worker?: boolean;
  /** Takes up a run that has ended, under this config's limits. */
  reopen?: boolean;
  /** Given to a run that is in progress already. */
  orders?: Order[];
  source?: string;
  onEvent?: (event: RunEvent) => void;
  /** Called, again and again, once the run has begun or gone on, and can take orders. */
  onUnderWay?: () => void;
  /** Whether to return rather than sit through this wait. Asked when no agent call is running. */
  leaveOn?: (wait: Wait) => boolean;
}

/** Starts the run in the config's state folder, or goes on with it, and follows it to its end. */
export async function conduct(config: JobConfig, options: ConductOptions = {}): Promise<RunView> {
  const stateDir = config.state_dir;
  await loadKeys(config);
  const identity = await ensureIdentity(config, options);

  const follower = await Follower.from(stateDir, options.onEvent);
  let conductor: Conductor | undefined;
  const lead = async (host: Host): Promise<RunView> => {
    conductor ??= new (await import('./conductor.js')).Conductor(
      config,
      identity,
      follower,
      options,
    );
    return conductor.lead(host);
  };
  // Temporal's SDK takes as long to load as the server takes to start, so the two go side by side.
  const onLaunch = (): void => {
    if (options.worker !== false) import('../workers/staff.js').catch(() => {});
  };

  const letSleep = keepAwake();
  try {
    return await withHost(stateDir, identity, { ...options, onLaunch }, lead);
  } finally {
    letSleep();
  }
}

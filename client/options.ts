import type { JournalEvent, Wait } from '../schemas/events.js';
import type { ClusterFlags } from '../workers/cluster.js';

/** The settings that the user gave, normalized, and no defaults. */
export type GivenSettings = Record<string, unknown>;

export interface HostOptions extends ClusterFlags {
  /** Gets progress, a line at a time. */
  say?: (line: string) => void;
  signal?: AbortSignal;
  /** Called when this process begins to start a server of its own. */
  onLaunch?: () => void;
}

export interface DriveOptions extends HostOptions {
  /** False leaves the work to a cluster's own workers. */
  worker?: boolean;
  /** Recorded with each order, as who gave it. */
  source?: string;
  onEvent?: (event: JournalEvent) => void;
  /** Called at each poll, once the run has started or resumed and can take orders. */
  onReady?: () => void;
  /** Whether to return at this wait. Asked only when no agent call is running, and never for a full disk. */
  leaveOn?: (wait: Wait) => boolean;
}

import type { Role } from './answers.js';
import type { StoppedReason, Wait } from './events.js';
import type { JobConfig } from './jobs.js';
import type { Directive } from './orders.js';
import type { RunInfo } from './project.js';

// What the workflows hand each other. It is stored in history, so a change here must still read
// the values of earlier releases.

export interface Spend {
  usd: number;
  /** The most expensive call so far, for each role or each coder's model. */
  dearest: Partial<Record<string, number>>;
  /** Those of `dearest` whose full price is not known: their calls were cut short, or one gave no cost. */
  unsure?: string[];
  unpricedCalls: number;
}

export interface DraftChange {
  commit: string;
  summary: string;
}

export interface Ending {
  reason: StoppedReason;
  detail: string;
}

/** All that one iteration hands the next, in any job. Nothing in it grows with the length of the run. */
export interface EngineState<Settings extends JobConfig = JobConfig> {
  run: RunInfo<Settings>;
  prepared: boolean;
  cappedRoles: Role[];
  /** The commit that holds the run's work so far. */
  head: string;
  iteration: number;
  spend: Spend;
  /** The money or the calls ran out, and no limit has changed since. */
  starved: boolean;
  /** When `max_duration` began to count, less any time for which the run was finished. */
  clockStart: number;
  paused: boolean;
  stop: 'now' | 'after_iteration' | null;
  wait: Wait | null;
  directives: Directive[];
  directivesGiven: number;
  ordersTaken: number;
  recentOrders: string[];
  eventCount: number;
}

/** What a finished run leaves in its state folder, so that it can resume with a higher limit. */
export interface FinalState {
  state: EngineState;
  execution: string;
  finishedAt: string;
}

import type { Charter, ExecutionReview, Plan, Role } from './answers.js';
import type { ImproveConfig } from './config.js';
import type { StoppedReason, Wait } from './events.js';
import type { JobConfig } from './job.js';
import type { Ledger, LedgerEntry } from './ledger.js';
import type { Directive } from './orders.js';
import type { RunInfo } from './project.js';
import type { Verdict } from './verdict.js';

// What the workflows hand each other. It is stored in history, so a change here must still read
// the values of earlier releases.

export interface Spend {
  usd: number;
  /** The dearest call so far, for each role or each coder's model. */
  dearest: Partial<Record<string, number>>;
  /** Those of `dearest` whose full price is not known: their calls were cut short, or one gave no cost. */
  unsure?: string[];
  unpricedCalls: number;
}

export interface DraftChange {
  commit: string;
  summary: string;
}

export interface ProvenChange extends DraftChange {
  verdict: Verdict;
  review: ExecutionReview;
}

/** A team's charter and its work so far: enough to take the work up again at the same step. */
export interface Assignment {
  team: string;
  fp: string;
  title: string;
  charter: Charter;
  base: string;
  /** The files that the executor starts from. */
  draft: string;
  plan: Plan | null;
  planApproved: boolean;
  /** Submitted, and not yet past the gate and the reviewer. */
  change: DraftChange | null;
  /** Past them, and not yet merged. */
  proven: ProvenChange | null;
  feedback: string[];
  counts: {
    /** Child workflows started. */
    stints: number;
    calls: number;
    plans: number;
    changes: number;
    /** Changes refused since the team began, or was last sent back. */
    refusals: number;
    sendBacks: number;
  };
}

export type TeamOutcome =
  | { kind: 'ready'; work: Assignment }
  | { kind: 'failed'; work: Assignment; reason: string }
  | { kind: 'out_of_budget'; work: Assignment }
  | { kind: 'cancelled'; work: Assignment };

export interface Ending {
  reason: StoppedReason;
  detail: string;
}

/** How far the current iteration has come. A budget or a stop can leave it at any of these. */
export type ImprovePhase =
  | { kind: 'audit' }
  | { kind: 'teams'; unfinished: Assignment[]; dry: boolean }
  | { kind: 'finished' };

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
  /** When `max_duration` began to count, less any time for which the run stood finished. */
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

/** The main job's state. */
export interface ImproveState extends EngineState<ImproveConfig> {
  phase: ImprovePhase;
  /** The entries that can still earn a team; the rest are on the state folder's shelf. */
  ledger: Ledger;
  /** Changed entries that could not be stored before the run ended. */
  unshelved?: LedgerEntry[];
  dryStreak: number;
  failedAudits: { inARow: number; lastReason: string };
  auditCalls: number;
  teamsStarted: number;
}

/** What a finished run leaves in its state folder, so that a raised limit can carry it on. */
export interface FinalState {
  state: EngineState;
  execution: string;
  finishedAt: string;
}

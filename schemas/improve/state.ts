import type { DraftChange, EngineState } from '../run-state.js';
import type { Proof, Verdict } from '../verdict.js';
import type { Charter, CommitText, ExecutionReview, Plan } from './answers.js';
import type { UserVerdict } from './change.js';
import type { ImproveConfig } from './config.js';
import type { Ledger, LedgerEntry } from './ledger.js';

export interface ProvenChange extends DraftChange {
  verdict: Verdict;
  review: ExecutionReview;
}

/** A team's charter and its work so far: enough to resume at the same step. */
export interface Assignment {
  team: string;
  fp: string;
  title: string;
  charter: Charter;
  /** The audit's evidence for the opportunity. */
  rationale?: string;
  /** The issue that the change resolves, such as `#12`. */
  issue?: string;
  /** The teams that change the same source, and must end first. */
  after?: string[];
  base: string;
  /** The files that the executor starts from. */
  draft: string;
  plan: Plan | null;
  planApproved: boolean;
  /** The last commit message that an agent wrote for the change. */
  message?: CommitText;
  /** The last kind of proof that the executor asked for, in place of the charter's. */
  proof?: Proof;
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

export interface TeamsPhase {
  kind: 'teams';
  unfinished: Assignment[];
  dry: boolean;
}

/** How far the current iteration has come. A budget or a stop can leave it at any of these. */
export type ImprovePhase =
  /** Before the first iteration: the earlier runs' pending changes, from number `next`. */
  | { kind: 'carry'; next: number; total: number }
  | { kind: 'audit' }
  | TeamsPhase
  | { kind: 'finished' };

/** The main job's state. */
export interface ImproveState extends EngineState<ImproveConfig> {
  phase: ImprovePhase;
  /** The entries that can still earn a team; the rest are in the state folder's `shelf/`. */
  ledger: Ledger;
  /** The store may hold more such entries than the state has room for. */
  hasMoreStored?: boolean;
  /** Changed entries that could not be stored before the run ended. */
  unshelved?: LedgerEntry[];
  /** The changes on the branch that wait for review. */
  pending?: number;
  /** Opportunities that the user declined after the run had ended, for it to drop when it resumes. */
  declined?: Pick<UserVerdict, 'fp' | 'why'>[];
  dryStreak: number;
  failedAudits: { inARow: number; lastReason: string };
  auditCalls: number;
  teamsStarted: number;
}

import type { SpendView } from '../spend.js';
import type { Verdict } from '../verdict.js';
import type { Audit, Charter, CommitText, ExecutionReview, Plan, PlanReview } from './answers.js';
import type { AreaCount } from './areas.js';
import type { Change, EarlierWork, Landing, SettledChange, UserVerdict } from './change.js';
import type { Deferral, Stage, TeamEnd } from './events.js';
import type { Ledger, LedgerEntry } from './ledger.js';

interface PlanAttempt {
  at: string;
  plan: Plan;
  /** The charter brought it, so it had no planner and gets no review. */
  from_audit: boolean;
  review: PlanReview | null;
}

/** One change that the executor submitted, and how far it got. */
export interface ChangeAttempt {
  at: string;
  base: string;
  commit: string;
  summary: string;
  /** Without its trailers, and as the reviewer left it. Null in runs of earlier releases. */
  message: CommitText | null;
  verdict: Verdict | null;
  review: ExecutionReview | null;
  refusal: { by: 'gate' | 'reviewer' | 'merge queue'; reason: string } | null;
}

export interface TeamView {
  id: string;
  fp: string;
  title: string;
  charter: Charter;
  started_at: string;
  updated_at: string;
  /** Each lasts until the next begins, and the last until `updated_at`. */
  stages: { stage: Stage; at: string }[];
  plans: PlanAttempt[];
  changes: ChangeAttempt[];
  landing: (Landing & { at: string }) | null;
  /** Null while the team works. */
  end: TeamEnd | null;
  reason: string;
  spend: SpendView;
}

export interface IterationView {
  number: number;
  started_at: string;
  updated_at: string;
  /** Null until the iteration has finished. */
  dry: boolean | null;
  /** The areas that its audits were given; null if the repo is audited in one call. */
  areas: string[] | null;
  area_count: AreaCount | null;
  /** The answers of all its audits, as one. */
  audit: Audit | null;
  audit_failure: string | null;
  deferred: Deferral[];
  teams: TeamView[];
  /** Each change of an entry in this iteration, in order. */
  ledger_changes: LedgerEntry[];
  ledger_updated_at: string;
  spend: SpendView;
}

export interface ImproveProgress {
  base: string;
  /** The last commit that landed, or the base. */
  head: string;
  branch: string;
  /** Why the branch in the target was left behind; the private clone then has the head. */
  private_reason: string | null;
  /** Whether the branch was ever written to the target. */
  published: boolean;
  /** The earlier runs' changes that are on this branch, in its order. */
  carried: Change[];
  /** Those that could not be put on it, or proved to be there already. */
  not_carried: (Pick<SettledChange, 'key' | 'title' | 'outcome'> & { reason: string })[];
  /** These two come from the state folder's `review/`, and not from events. */
  earlier: EarlierWork | null;
  /** The latest for each change or opportunity, those of earlier runs included. */
  verdicts: UserVerdict[];
  ledger: Ledger;
  ledger_updated_at: string;
  /** With the number of open or cooling opportunities that each iteration left. */
  iterations: (IterationView & { open_opportunities: number })[];
}

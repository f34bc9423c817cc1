import type { Audit, Charter, ExecutionReview, Plan, PlanReview } from './answers.js';
import type { ImproveConfig } from './config.js';
import type { Deferral, EventOf, Landing, Stage, StoppedReason, TeamEnd, Wait } from './events.js';
import type { Ledger, LedgerEntry } from './ledger.js';
import type { OptimizeView } from './optimize/view.js';
import type { Directive } from './orders.js';
import type { TicketView } from './ticket/view.js';
import type { Verdict } from './verdict.js';

// What the fold makes of a run's events. The state files, `status` and the report all read this.
// Times are ISO strings.

export interface SpendView {
  usd: number;
  calls: number;
  /** A subscription paid for some calls, so the dollars are an estimate. */
  estimated: boolean;
  /** Calls whose agent reported no cost; they are not in `usd`. */
  unpriced_calls: number;
  /** Calls that were cut off, and are in `usd` at their reservation. */
  lost_calls: number;
}

export interface PlanAttempt {
  at: string;
  plan: Plan;
  review: PlanReview | null;
}

/** One change that the executor submitted, and how far it got. */
export interface ChangeAttempt {
  at: string;
  base: string;
  commit: string;
  summary: string;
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
  spend_usd: number;
}

export interface IterationView {
  number: number;
  started_at: string;
  updated_at: string;
  /** Null until the iteration has finished. */
  dry: boolean | null;
  audit: Audit | null;
  audit_failure: string | null;
  deferred: Deferral[];
  teams: TeamView[];
  /** The entries that changed in this iteration, as it left them. */
  ledger_changes: LedgerEntry[];
  ledger_updated_at: string;
  spend: SpendView;
  calls_running: EventOf<'call_started'>[];
}

/** What the runs of all jobs have. */
export interface EngineView<Settings> {
  run_id: string;
  status: 'in_progress' | 'done' | 'failed';
  stopped_reason: StoppedReason | null;
  /** Why it stopped, as a sentence; empty while it runs. */
  stopped_detail: string;
  config: Settings;
  started_at: string;
  updated_at: string;
  finished_at: string | null;
  /** It was told to stop now, and has not ended yet. */
  stopping: boolean;
  notes: string[];
  wait: Wait | null;
  steering: EventOf<'steered'>[];
  directives: Directive[];
  spend: SpendView;
  calls_running: EventOf<'call_started'>[];
  iterations_run: number;
}

export interface ImproveView extends EngineView<ImproveConfig> {
  job: 'improve';
  base: string;
  /** The last commit that landed, or the base. */
  head: string;
  branch: string;
  /** Why the branch in the target was left behind; the private clone then has the head. */
  private_reason: string | null;
  /** Whether the branch was ever written to the target. */
  published: boolean;
  ledger: Ledger;
  ledger_updated_at: string;
  /** With the number of open or cooling opportunities that each iteration left. */
  iterations: (IterationView & { open_opportunities: number })[];
}

export type RunView = ImproveView | OptimizeView | TicketView;

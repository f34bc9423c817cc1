import { type Static, Type } from '@sinclair/typebox';
import { OneOf, OrNull, Sha, Tagged, Text, Texts } from '../parts.js';
import { Verdict } from '../verdict.js';
import { Audit, Charter, CommitText, ExecutionReview, Plan, PlanReview } from './answers.js';
import { AreaCount } from './areas.js';
import { Change, Landing } from './change.js';
import { LedgerEntry } from './ledger.js';

export const Stage = OneOf(['plan', 'plan-review', 'execute', 'gate', 'review', 'queue', 'merge']);
export type Stage = Static<typeof Stage>;

/** `rejected` is the merge queue's refusal; `unfinished` work waits for the run to go on. */
export const TeamEnd = OneOf(['merged', 'failed', 'rejected', 'cancelled', 'unfinished']);
export type TeamEnd = Static<typeof TeamEnd>;

export const Deferral = Type.Object({ id: Text, reason: Text });
export type Deferral = Static<typeof Deferral>;

export const AUDIT_EVENTS = [
  Tagged('areas_chosen', { areas: Texts }),
  Tagged('areas_counted', { count: AreaCount }),
  Tagged('audited', { audit: Audit }),
  Tagged('audit_failed', { reason: Text }),
  Tagged('deferred', { deferred: Type.Array(Deferral) }),
  Tagged('ledger_changed', { entries: Type.Array(LedgerEntry) }),
] as const;

export const TEAM_EVENTS = [
  Tagged('team_started', { fp: Text, title: Text, charter: Charter, base: Sha }),
  Tagged('stage_entered', { stage: Stage }),
  Tagged('planned', { plan: Plan }),
  Tagged('plan_reviewed', { review: PlanReview }),
  Tagged('executed', { base: Sha, commit: Sha, summary: Text, message: Type.Optional(CommitText) }),
  Tagged('judged', { verdict: Verdict }),
  Tagged('reviewed', {
    review: ExecutionReview,
    objection: OrNull(Text),
    message: Type.Optional(CommitText),
  }),
  Tagged('sent_back', { reason: Text }),
  Tagged('landed', { landing: Landing }),
  Tagged('team_finished', { end: TeamEnd, reason: Text }),
] as const;

/** What a run that continues from another does before its first audit. */
export const CARRY_EVENTS = [
  Tagged('carried', { change: Change }),
  Tagged('not_carried', {
    key: Sha,
    title: Text,
    outcome: OneOf(['in_head', 'reopened']),
    reason: Text,
  }),
] as const;

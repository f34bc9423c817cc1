import { type Static, Type } from '@sinclair/typebox';
import { BlobRef, OneOf, OrNull, Sha, Tagged, Text, Texts } from '../parts.js';
import { Verdict } from '../verdict.js';
import { Audit, Charter, ExecutionReview, Plan, PlanReview } from './answers.js';
import { LedgerEntry } from './ledger.js';

export const Stage = OneOf(['plan', 'plan-review', 'execute', 'gate', 'review', 'queue', 'merge']);
export type Stage = Static<typeof Stage>;

/** `rejected` is the merge queue's refusal; `unfinished` work waits for the run to go on. */
export const TeamEnd = OneOf(['merged', 'failed', 'rejected', 'cancelled', 'unfinished']);
export type TeamEnd = Static<typeof TeamEnd>;

export const Deferral = Type.Object({ id: Text, reason: Text });
export type Deferral = Static<typeof Deferral>;

export const Landing = Type.Object({
  commit: Sha,
  parent: Sha,
  files: Texts,
  diff: BlobRef,
  suite: Type.String({ description: 'what the whole suite did on this commit' }),
});
export type Landing = Static<typeof Landing>;

export const AUDIT_EVENTS = [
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
  Tagged('executed', { base: Sha, commit: Sha, summary: Text }),
  Tagged('judged', { verdict: Verdict }),
  Tagged('reviewed', { review: ExecutionReview, objection: OrNull(Text) }),
  Tagged('sent_back', { reason: Text }),
  Tagged('landed', { landing: Landing }),
  Tagged('team_finished', { end: TeamEnd, reason: Text }),
] as const;

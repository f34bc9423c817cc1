import { type Static, Type } from '@sinclair/typebox';
import { Audit, Charter, ExecutionReview, Plan, PlanReview } from './answers.js';
import { JobConfig } from './job.js';
import { LedgerEntry } from './ledger.js';
import { OPTIMIZE_EVENTS } from './optimize/events.js';
import { Order } from './orders.js';
import { BlobRef, OneOf, OrNull, Tagged, Texts } from './parts.js';
import { TICKET_EVENTS } from './ticket/events.js';
import { Verdict } from './verdict.js';

const Text = Type.String();
const Sha = Type.String();

export const StoppedReason = OneOf([
  'completed',
  'converged',
  'max_iterations',
  'budget_exhausted',
  'stopped',
  'failed',
]);
export type StoppedReason = Static<typeof StoppedReason>;

/** Why no agent call starts. Only `usage_limit` ends by itself, at `until`. */
export const Wait = Type.Object({
  reason: OneOf([
    'paused',
    'usage_limit',
    'auth',
    'billing',
    'setup',
    'suite',
    'disk',
    'damaged',
    'fault',
    'plan_approval',
    'change_approval',
  ]),
  detail: Text,
  until: OrNull(Text),
  hash: Type.Optional(
    Type.String({ description: 'at a checkpoint, names what is to be approved' }),
  ),
});
export type Wait = Static<typeof Wait>;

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

export const EventBody = Type.Union([
  Tagged('run_started', {
    run_id: Text,
    job: OneOf(['improve', 'optimize', 'ticket']),
    config: JobConfig,
    base: Type.String({ description: 'empty in the optimize job' }),
    branch: Type.String({ description: 'empty in a job that makes none' }),
    previous_execution: OrNull(Text),
  }),
  Tagged('noted', { text: Text }),
  Tagged('steered', { source: Text, order: Order, outcome: Text }),
  Tagged('waiting', { wait: OrNull(Wait) }),
  Tagged('published', { commit: Sha, private_reason: OrNull(Text) }),
  Tagged('run_finished', { stopped_reason: StoppedReason, detail: Text }),

  Tagged('iteration_started', { head: Sha }),
  Tagged('audited', { audit: Audit }),
  Tagged('audit_failed', { reason: Text }),
  Tagged('deferred', { deferred: Type.Array(Deferral) }),
  Tagged('ledger_changed', { entries: Type.Array(LedgerEntry) }),
  Tagged('iteration_finished', { dry: Type.Boolean() }),

  Tagged('call_started', { key: Text, role: Text, reserved_usd: Type.Number() }),
  Tagged('call_finished', {
    key: Text,
    role: Text,
    outcome: Text,
    detail: Text,
    cost: OneOf(['billed', 'estimated', 'unpriced', 'lost']),
    usd: Type.Number(),
    prompt: OrNull(BlobRef),
    transcript: OrNull(BlobRef),
  }),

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

  ...OPTIMIZE_EVENTS,
  ...TICKET_EVENTS,
]);
export type EventBody = Static<typeof EventBody>;

const Stamp = Type.Object({
  id: Type.String({ description: "the workflow's id, `#`, and that workflow's own counter" }),
  at: Type.String({ description: 'workflow time' }),
  iteration: OrNull(Type.Integer()),
  team: OrNull(Text),
});

export const JournalEvent = Type.Intersect([Stamp, EventBody]);
export type JournalEvent = Static<typeof Stamp> & EventBody;
export type EventOf<Tag extends EventBody['type']> = Extract<JournalEvent, { type: Tag }>;

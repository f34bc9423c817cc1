import { type Static, type TObject, Type } from '@sinclair/typebox';
import { NonEmptyText, OneOf, Texts } from '../parts.js';
import { Proof } from '../verdict.js';

const Score = Type.Number({ minimum: 0, maximum: 1 });

export const Opportunity = Type.Object({
  title: NonEmptyText,
  scope: Type.String(),
  value: Score,
  confidence: Score,
  effort: Score,
  risk: Score,
  rationale: Type.String(),
});
export type Opportunity = Static<typeof Opportunity>;

export const Plan = Type.Object({
  tasks: Type.Array(Type.Object({ title: Type.String(), details: Type.Optional(Type.String()) })),
});
export type Plan = Static<typeof Plan>;

export const Charter = Type.Object({
  id: NonEmptyText,
  goal: NonEmptyText,
  opportunity_index: Type.Optional(Type.Integer({ minimum: 0 })),
  opportunity_fp: Type.Optional(Type.String()),
  proof: Type.Optional(Proof),
  impact_manifest: Type.Object({ intended_files: Texts }),
  // Agent programs were always free to put anything under this key, so any value is taken.
  plan: Type.Optional(
    Type.Union([Plan, Type.Unknown()], { description: 'only if your brief asks for it' }),
  ),
});
export type Charter = Static<typeof Charter>;

export const Dismissal = Type.Object({ fp: Type.String(), why: Type.String() });
export type Dismissal = Static<typeof Dismissal>;

export const Audit = Type.Object({
  opportunities: Type.Array(Opportunity),
  charters: Type.Array(Charter),
  dismissed: Type.Optional(
    Type.Union([Type.Array(Dismissal), Type.Unknown()], {
      description: 'entries of the ledger that no longer hold',
    }),
  ),
});
export type Audit = Static<typeof Audit>;

/** As `Audit`, for an agent that is to choose among these proofs only. */
export function auditSchema(proofs: Proof[]): TObject {
  const charter = Type.Object({ ...Charter.properties, proof: Type.Optional(OneOf(proofs)) });
  return Type.Object({ ...Audit.properties, charters: Type.Array(charter) });
}

export const PlanReview = Type.Object({ approved: Type.Boolean(), feedback: Type.String() });
export type PlanReview = Static<typeof PlanReview>;

export const CommitText = Type.Object({ subject: Type.String(), body: Type.String() });
export type CommitText = Static<typeof CommitText>;

export const Execution = Type.Object({
  summary: Type.String(),
  // As with a charter's `plan`, any value is taken: an agent program may send a hash here.
  commit: Type.Optional(
    Type.Union([CommitText, Type.Unknown()], { description: 'the message for the whole change' }),
  ),
  proof: Type.Optional(
    Type.Union([Proof, Type.Unknown()], {
      description: "only if another kind fits than the charter's",
    }),
  ),
  gave_up: Type.Optional(Type.Boolean()),
});
export type Execution = Static<typeof Execution>;

export const ExecutionReview = Type.Object({
  approved: Type.Boolean(),
  reasons: Texts,
  accepted_flags: Type.Optional(Texts),
  corrected_commit: Type.Optional(
    Type.Union([CommitText, Type.Unknown()], { description: 'only if the message has a fault' }),
  ),
});
export type ExecutionReview = Static<typeof ExecutionReview>;

import { type Static, Type } from '@sinclair/typebox';
import { BlobRef, OneOf, OrNull } from '../parts.js';

/** A commit in the private clone whose tree holds only the candidate's files. */
export const Candidate = Type.Object({
  /** The hash of that tree, so identical files have the same id. */
  id: Type.String(),
  commit: Type.String(),
});
export type Candidate = Static<typeof Candidate>;

/** `feedback` may be shown to coders. `log` may hold what is held out, and is for the user. */
const failure = { kind: Type.Literal('failed'), feedback: Type.String(), log: OrNull(BlobRef) };

export const Evaluation = Type.Union([
  Type.Object({
    kind: Type.Literal('scored'),
    score: Type.Number(),
    samples: Type.Array(Type.Number()),
  }),
  Type.Object({ ...failure, stage: OneOf(['build', 'correctness', 'benchmark']) }),
]);
export type Evaluation = Static<typeof Evaluation>;

/** Medians of the runs in which a challenger and the champion took turns. */
export const Race = Type.Object({
  champion: Type.Number(),
  challenger: Type.Number(),
  /** The share of the champion's score by which the challenger is better: 0.25 for 25%. */
  gain: Type.Number(),
  rounds: Type.Integer(),
  /** The gain is more than noise, and only `promote_margin_pct` kept it from winning. */
  below_margin: Type.Optional(Type.Boolean()),
});
export type Race = Static<typeof Race>;

export const Challenge = Type.Union([
  Type.Object({ kind: OneOf(['better', 'not-better']), ...Race.properties }),
  Type.Object({ ...failure, side: OneOf(['champion', 'challenger']) }),
]);
export type Challenge = Static<typeof Challenge>;

/** An evaluation that a coder asked for while it worked. */
export const Trial = Type.Object({ candidate: Candidate, evaluation: Evaluation });
export type Trial = Static<typeof Trial>;

import { type Static, Type } from '@sinclair/typebox';
import { BlobRef, OneOf, OrNull } from '../parts.js';

/** A commit in the private clone whose tree holds only the candidate's files. */
export const Candidate = Type.Object({
  /** The hash of that tree, so identical files have the same id. */
  id: Type.String(),
  commit: Type.String(),
});
export type Candidate = Static<typeof Candidate>;

export const Metrics = Type.Record(Type.String(), Type.Number());
export type Metrics = Static<typeof Metrics>;

/** What an evaluator's last line holds beside the score. */
export const Remarks = Type.Object({
  metrics: Type.Optional(Metrics),
  feedback: Type.Optional(Type.String({ description: "the evaluator's own words for coders" })),
});
export type Remarks = Static<typeof Remarks>;

const remarks = Type.Optional(Remarks);

/** `feedback` may be shown to coders. `log`, and `output`, its end, may hold what is held out. */
const failure = {
  kind: Type.Literal('failed'),
  feedback: Type.String(),
  log: OrNull(BlobRef),
  output: Type.Optional(Type.String()),
  remarks,
};

export const Evaluation = Type.Union([
  Type.Object({
    kind: Type.Literal('scored'),
    score: Type.Number(),
    samples: Type.Array(Type.Number()),
    /** The wall time of its slowest run, in seconds. */
    slowest: Type.Optional(Type.Number()),
    remarks,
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
  Type.Object({ kind: OneOf(['better', 'not-better']), ...Race.properties, remarks }),
  Type.Object({ ...failure, side: OneOf(['champion', 'challenger']) }),
]);
export type Challenge = Static<typeof Challenge>;

import { type Static, Type } from '@sinclair/typebox';
import { BlobRef, OneOf, OrNull, Tagged, Text } from '../parts.js';
import { Metrics, Race, Remarks } from './evaluation.js';

/** A candidate as a coder handed it in. */
export const Submission = Type.Object({
  id: Type.String({ description: 'the same for identical files' }),
  commit: Text,
  parent: Type.String({ description: 'the commit that the coder began with' }),
  summary: Text,
  diff: BlobRef,
  trial: Type.Boolean({ description: 'the coder only asked for its score, and worked on' }),
});
export type Submission = Static<typeof Submission>;

/** What became of a candidate. `unraced` is a trial that its coder then improved on or dropped. */
export const Judgement = Type.Object({
  outcome: OneOf(['promoted', 'not-better', 'failed', 'repeat', 'unraced']),
  score: OrNull(Type.Number()),
  reason: Type.String({ description: 'as coders are told it' }),
  log: OrNull(BlobRef, { description: "the evaluator's own output, which coders never see" }),
  output: Type.Optional(Type.String({ description: 'the end of `log`' })),
  race: OrNull(Race),
  ...Remarks.properties,
});
export type Judgement = Static<typeof Judgement>;

export const Champion = Type.Object({ id: Text, commit: Text, score: Type.Number() });
export type Champion = Static<typeof Champion>;

/** On a plateau, a coder starts from an archived candidate, or combines it with the champion. */
export const Exploration = Type.Object({
  kind: OneOf(['develop', 'combine']),
  ...Champion.properties,
  summary: Text,
});
export type Exploration = Static<typeof Exploration>;

/** An event's `team` is the coder. */
export const OPTIMIZE_EVENTS = [
  Tagged('baseline_scored', { baseline: Champion, metrics: Type.Optional(Metrics) }),
  Tagged('coder_started', { strategy: OrNull(Text), exploration: Type.Optional(Exploration) }),
  Tagged('submitted', { entry: Submission }),
  Tagged('judging_started', {}),
  Tagged('candidate_judged', { entry: Submission, finding: Judgement }),
  Tagged('coder_finished', { trouble: OrNull(Text) }),
  Tagged('coder_cancelled', {}),
  Tagged('watchdog_acted', { action: OneOf(['nudged', 'ended']), reason: Text }),
  Tagged('strategy_changed', { strategy: Text }),
] as const;

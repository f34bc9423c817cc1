import type { Suspect } from '../../../rules/gate/compare.js';
import type { Evidence, Flag } from '../../../schemas/verdict.js';
import type { ClassifiedChange } from '../change.js';
import type { CommitOutcomes } from '../regressions.js';
import type { Suite } from '../suite.js';

/** A change under judgement, once its green run is known. */
export interface ProofInput {
  suite: Suite;
  change: ClassifiedChange;
  base: CommitOutcomes;
  green: CommitOutcomes;
  flaky: Suspect[];
  /** Filled in as the judging goes, so that a refusal shows how far it got. */
  evidence: Evidence;
  flags: Flag[];
}

import type { ClassifiedFile } from '../../../rules/gate/change.js';
import type { Suspect } from '../../../rules/gate/compare.js';
import type { Outcomes } from '../../../rules/gate/outcomes.js';
import type { Evidence, Flag } from '../../../schemas/verdict.js';
import type { ClassifiedChange } from '../change.js';
import type { DependencyChange } from '../dependencies/change.js';
import type { CommitOutcomes } from '../regressions.js';
import type { Suite } from '../suite.js';
import type { CombinedSuite } from '../suites/combined.js';

/** A change that is being judged, after its green run. */
export interface ProofInput {
  suite: CombinedSuite;
  change: ClassifiedChange;
  base: CommitOutcomes;
  green: CommitOutcomes;
  flaky: Suspect[];
  dependencies: DependencyChange;
  /** Filled in step by step, so that a refusal shows how far the gate got. */
  evidence: Evidence;
  flags: Flag[];
}

/** Says why the change is proven, or throws the refusal. Runs after the checks that all proofs share. */
type Prove = (input: ProofInput) => string | Promise<string>;

/** The ids of the old tests that a change means to fail, and the rest of its proof. */
export interface Revision {
  revised: string[];
  prove: Prove;
}

/** All that differs from one proof to another, in the order in which `judge` calls it. */
export type Prover = {
  /** Whether a suite's runner and the settings can give this proof. If left out, any can. */
  isPossible?(suite: Suite): boolean;
  /** The run of base to compare with, if not `suite.baseline`. */
  baseline?(suite: CombinedSuite, change: ClassifiedChange): Promise<Outcomes>;
  /** Throws the refusal if the change has the wrong kinds of file. */
  checkFiles?(files: ClassifiedFile[]): void;
} & (
  | { prove: Prove }
  /** For a proof that may change what old tests expect. It is given those that fail on the new code. */
  | { revise(input: ProofInput, failing: Suspect[]): Promise<Revision> }
);

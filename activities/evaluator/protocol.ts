import type { Copy } from './copy.js';

/** How an evaluator is run. Both methods take a built copy, and may throw a `CandidateFailure`. */
export interface EvaluatorProtocol {
  check(copy: Copy, seed: number): Promise<void>;
  measure(copy: Copy): Promise<number>;
}

import type { Copy } from './copy.js';

/** A form of evaluator. Both methods take a built copy, and throw a `Failure` for a bad candidate. */
export interface EvaluatorProtocol {
  check(copy: Copy, seed: number): Promise<void>;
  measure(copy: Copy): Promise<number>;
}

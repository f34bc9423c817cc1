import type { Proof } from '../../../schemas/verdict.js';
import type { Suite } from '../suite.js';
import { dependency } from './dependency.js';
import { fix } from './fix.js';
import { perf } from './perf.js';
import type { Prover } from './prover.js';
import { refactor } from './refactor.js';
import { tests } from './tests.js';

/** A new proof takes a name in `schemas/verdict.ts`, a file in this folder, and a row here. */
export const PROVERS: Record<Proof, Prover> = { fix, tests, refactor, perf, dependency };

/** The proofs that this repo's runner and settings can give. */
export function proofsOf(suite: Suite): Proof[] {
  const names = Object.keys(PROVERS) as (keyof typeof PROVERS)[];
  return names.filter((name) => PROVERS[name].isPossible?.(suite) ?? true);
}

import type { ProofKind } from '../../../schemas/verdict.js';
import type { Suite } from '../suite.js';
import { dependency } from './dependency.js';
import { docs } from './docs.js';
import { fix } from './fix.js';
import { perf } from './perf.js';
import type { Prover } from './prover.js';
import { refactor } from './refactor.js';
import { removal } from './removal.js';
import { tests } from './tests.js';

/** A new proof takes a name in `schemas/verdict.ts`, a file in this folder, and a row here. */
export const PROVERS: Record<ProofKind, Prover> = {
  fix,
  tests,
  refactor,
  perf,
  docs,
  removal,
  dependency,
};

/** The proofs that one of these suites can give. */
export function proofsOf(suites: Suite[]): ProofKind[] {
  const names = Object.keys(PROVERS) as ProofKind[];
  return names.filter((name) => suites.some((suite) => PROVERS[name].isPossible?.(suite) ?? true));
}

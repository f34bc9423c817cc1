import type { Stage, TeamEnd } from '../../schemas/improve/events.js';
import type { Proof } from '../../schemas/verdict.js';
import type { Label } from '../report/words.js';

export const ENDS: Record<TeamEnd, Label> = {
  merged: ['landed', 'good'],
  failed: ['failed', 'bad'],
  rejected: ['did not merge', 'bad'],
  cancelled: ['cancelled', 'plain'],
  unfinished: ['unfinished', 'warn'],
};

export const STAGES: Record<Stage, string> = {
  plan: 'plan',
  'plan-review': 'plan review',
  execute: 'execute',
  gate: 'gate',
  review: 'review',
  queue: 'in the queue',
  merge: 'merge',
};

export const PROOFS: Record<Proof, string> = {
  fix: 'fix',
  tests: 'new tests',
  refactor: 'refactor',
  perf: 'speed-up',
  docs: 'documentation',
  removal: 'removal',
  auto: 'any kind',
  dependency: 'dependency update',
};

/** For a team that started at its executor. */
export const AUDIT_PLAN = {
  tag: "audit's plan",
  sentence: "The audit's plan was used, with no planner and no plan review.",
};

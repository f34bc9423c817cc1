import { type BlobRef, TypeOnly } from '../parts.js';
import type { Evidence, Flag, Proof } from '../verdict.js';
import {
  Audit,
  type Charter,
  type CommitText,
  Execution,
  ExecutionReview,
  Plan,
  PlanReview,
} from './answers.js';
import { ImproveConfig, ImproveLimits } from './config.js';
import { AUDIT_EVENTS, CARRY_EVENTS, TEAM_EVENTS } from './events.js';
import type { LedgerEntry } from './ledger.js';
import { IMPROVE_FILES } from './state-files.js';
import type { ImproveProgress } from './view.js';

export interface AuditFacts {
  ledger: LedgerEntry[];
  max_charters: number;
  /** These two are absent in an iteration that an earlier release began. */
  proofs?: Proof[];
  /** Its `AuditScope`. */
  scope?: BlobRef;
}

type Chartered = { charter: Charter; rationale?: string };
/** `proof` is there only if it is not the charter's. */
type Planned = Chartered & { plan: Plan; proof?: Proof };

export const IMPROVE = {
  config: ImproveConfig,
  limits: ImproveLimits.properties,
  events: [...AUDIT_EVENTS, ...TEAM_EVENTS, ...CARRY_EVENTS],
  progress: TypeOnly<ImproveProgress>(),
  answers: {
    'high-planner': Audit,
    planner: Plan,
    'plan-reviewer': PlanReview,
    executor: Execution,
    'execution-reviewer': ExecutionReview,
  },
  facts: {
    'high-planner': TypeOnly<AuditFacts>(),
    planner: TypeOnly<Chartered>(),
    'plan-reviewer': TypeOnly<Planned>(),
    executor: TypeOnly<Planned & { earlier_commit?: CommitText }>(),
    'execution-reviewer': TypeOnly<
      Planned & { summary: string; commit_message?: string; flags: Flag[]; evidence: Evidence }
    >(),
  },
  stateFiles: IMPROVE_FILES,
  project: (settings: ImproveConfig) => ({ settings }),
};

import type { DraftChange, EngineState } from '../run-state.js';
import type { TicketConfig } from './config.js';
import type { Proposal, Research } from './events.js';

export type TicketPhase =
  | { kind: 'research' }
  | { kind: 'plan-checkpoint'; research: Research }
  | { kind: 'develop'; research: Research; change: DraftChange | null }
  /** `refusal` is why the change could not be written when it was last approved. */
  | { kind: 'change-checkpoint'; research: Research; proposal: Proposal; refusal: string | null }
  | { kind: 'apply'; research: Research; proposal: Proposal }
  | { kind: 'applied' };

export type PhaseOf<Kind> = Extract<TicketPhase, { kind: Kind }>;

/** `head` is the executor's work so far, on `run.base`. An iteration is a round of either agent. */
export interface TicketState extends EngineState<TicketConfig> {
  phase: TicketPhase;
  /** As set-up found it. The config's, which can change, overrides it. */
  compileCommand: string | null;
  /** Describes all of `head`, once an attempt has been checked. */
  summary?: string;
  /** Whether `head` is a finished attempt that failed a check. */
  refused?: boolean;
  /** What the person said at the current checkpoint's rejections. */
  rejections: string[];
  /** Why the harness refused the executor's last try. */
  objection: string | null;
  /** The plan that was last rejected. */
  rejectedPlan: string | null;
  counts: {
    calls: number;
    researches: number;
    changes: number;
    refusals: number;
    checkpoints: number;
  };
}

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

/** `head` is the executor's work so far, on `run.base`. An iteration is a round of either agent. */
export interface TicketState extends EngineState<TicketConfig> {
  phase: TicketPhase;
  compileCommand: string | null;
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

import type { Proposal, Research, TicketStep } from './events.js';

export interface TicketProgress {
  step: { name: TicketStep; at: string } | null;
  /** The latest of each. */
  research: Research | null;
  proposal: Proposal | null;
  /** The executor's tries that never reached the person. */
  refusals: { at: string; reason: string }[];
  /** Why the approved change could not be written, until the next decision. */
  apply_refusal: string | null;
  /** How many files were written to the checkout. */
  applied: number | null;
}

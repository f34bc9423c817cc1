import type { Ending } from '../../schemas/run-state.js';
import type { TicketState } from '../../schemas/ticket/state.js';
import { haltEnding, outOfMoneyEnding } from '../engine.js';
import { count } from '../text.js';

/** Whether a run of `cih ticket research` has what it was started for. */
export function isResearchDone({ phase, run }: TicketState): boolean {
  return phase.kind === 'plan-checkpoint' && run.config.until === 'research';
}

/** Why the ticket job ends here, or null if it goes on. */
export function endingOf(state: TicketState, now: number): Ending | null {
  const { phase, counts, objection } = state;
  const { compile_retries } = state.run.config;

  if (phase.kind === 'applied') {
    const detail = `The change is in your checkout ${state.run.target.root}, and is not staged.`;
    return { reason: 'completed', detail };
  }
  if (isResearchDone(state)) return { reason: 'completed', detail: 'The research is done.' };
  // An approved change may be half written, so nothing may interrupt it.
  if (phase.kind === 'apply') return null;

  if (counts.refusals > compile_retries) {
    const detail = `No change passed in ${count(counts.refusals, 'attempt')}; cih resume tries again. ${objection}`;
    return { reason: 'failed', detail };
  }
  const between = phase.kind !== 'develop' || (phase.change === null && counts.refusals === 0);
  return haltEnding(state, now, between) ?? (state.starved ? outOfMoneyEnding(state) : null);
}

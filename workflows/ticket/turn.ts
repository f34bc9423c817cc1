import { iterationName } from '../../rules/names.js';
import type { Answer, Role } from '../../schemas/answers.js';
import type { TicketState } from '../../schemas/ticket/state.js';
import { ask, type Caller, type Question } from '../ask.js';
import type { Shift } from '../shift.js';

export type TicketShift = Shift<TicketState>;

/** Asks one of the ticket's agents, in the one worktree that they share. */
export function turn<R extends Role>(
  { state, desk, recorder }: TicketShift,
  question: Omit<Question<R>, 'workspace'>,
): Promise<{ answer: Answer<R>; commit: string }> {
  const { run, iteration, head } = state;
  const caller: Caller = {
    run,
    name: `${iterationName(iteration)}/ticket`,
    place: { iteration, team: null },
    desk,
    recorder,
    nextCall: () => ++state.counts.calls,
  };
  const workspace = { name: 'ticket/work', base: run.base, start: head };
  return desk.serving(caller.name, () => ask(caller, { ...question, workspace }));
}

import { iterationName } from '../../rules/names.js';
import type { Answer, Role } from '../../schemas/answers.js';
import type { TicketState } from '../../schemas/ticket/state.js';
import { ask, type Caller, type Question } from '../engine/ask.js';
import type { JobExecution } from '../engine/job-execution.js';

export type TicketExecution = JobExecution<TicketState>;

/** Asks one of the ticket's agents, in the one worktree that they share. */
export function turn<R extends Role>(
  { state, scheduler, recorder }: TicketExecution,
  question: Omit<Question<R>, 'workspace'>,
): Promise<{ answer: Answer<R>; commit: string }> {
  const { run, iteration, head } = state;
  const caller: Caller = {
    run,
    name: `${iterationName(iteration)}/ticket`,
    scope: { iteration, team: null },
    scheduler,
    recorder,
    nextCall: () => ++state.counts.calls,
  };
  const workspace = { name: 'ticket/work', base: run.base, start: head };
  return scheduler.serving(caller.name, () => ask(caller, { ...question, workspace }));
}

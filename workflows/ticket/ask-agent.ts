import { iterationName } from '../../rules/names.js';
import type { Answer, Role } from '../../schemas/answers.js';
import { ask, type Caller, callSeconds, type Question } from '../engine/ask.js';
import type { TicketExecution } from './execution.js';

/** Asks one of the ticket's agents, in the one worktree that they share. */
export function askAgent<R extends Role>(
  { state, scheduler, recorder }: TicketExecution,
  question: Omit<Question<R>, 'workspace'>,
): Promise<{ answer: Answer<R>; commit: string }> {
  const { run, iteration, head } = state;
  const caller: Caller = {
    run,
    name: `${iterationName(iteration)}/ticket`,
    scope: { iteration, team: null },
    callSeconds: callSeconds(run.config),
    scheduler,
    recorder,
    nextCall: () => ++state.counts.calls,
  };
  const workspace = { name: 'ticket/work', base: run.base, start: head };
  // A rejection begins a new iteration, and the same agent goes on from what it knows.
  const session = `ticket/${question.role}`;
  return scheduler.withCaller(caller.name, () => ask(caller, { ...question, workspace, session }));
}

import type { JournalEvent } from '../../schemas/events.js';
import type { TicketProgress } from '../../schemas/ticket/view.js';
import type { Iteration } from '../fold/iteration.js';
import { inOrder } from '../fold/order.js';

/** Nothing is cached: each iteration takes a person's decision, so there are few events. */
export function foldTicket(own: JournalEvent[], iterations: Iteration[]): TicketProgress {
  const events = inOrder([...own, ...iterations.flatMap((iteration) => iteration.events)]);
  const step = events.findLast((event) => event.type === 'step_entered');
  const sinceStep = step ? events.slice(events.indexOf(step)) : events;

  return {
    step: step ? { name: step.step, at: step.at } : null,
    research: events.findLast((event) => event.type === 'researched')?.research ?? null,
    proposal: events.findLast((event) => event.type === 'proposed')?.proposal ?? null,
    refusals: events.filter((event) => event.type === 'change_refused'),
    apply_refusal: sinceStep.findLast((event) => event.type === 'apply_refused')?.reason ?? null,
    applied: events.findLast((event) => event.type === 'applied')?.files ?? null,
  };
}

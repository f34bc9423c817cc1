import type { JournalEvent } from '../../schemas/events.js';
import type { TicketProgress } from '../../schemas/ticket/view.js';
import type { Iteration } from '../fold/iteration.js';
import { inOrder } from '../fold/order.js';

function apply(view: TicketProgress, event: JournalEvent): void {
  switch (event.type) {
    case 'step_entered':
      view.step = { name: event.step, at: event.at };
      view.apply_refusal = null;
      break;
    case 'researched':
      view.research = event.research;
      break;
    case 'change_refused':
      view.refusals.push({ at: event.at, reason: event.reason });
      break;
    case 'proposed':
      view.proposal = event.proposal;
      break;
    case 'apply_refused':
      view.apply_refusal = event.reason;
      break;
    case 'applied':
      view.applied = event.files;
      break;
  }
}

/** Nothing is cached: each iteration takes a person's decision, so there are few events. */
export function foldTicket(own: JournalEvent[], iterations: Iteration[]): TicketProgress {
  const view: TicketProgress = {
    step: null,
    research: null,
    proposal: null,
    refusals: [],
    apply_refusal: null,
    applied: null,
  };
  const events = inOrder([...own, ...iterations.flatMap((iteration) => iteration.events)]);
  for (const event of events) apply(view, event);
  return view;
}

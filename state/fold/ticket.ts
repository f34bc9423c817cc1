import type { JournalEvent } from '../../schemas/events.js';
import type { TicketConfig } from '../../schemas/ticket/config.js';
import type { TicketView } from '../../schemas/ticket/view.js';
import type { EngineView } from '../../schemas/view.js';

function apply(view: TicketView, event: JournalEvent): void {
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

export function foldTicket(run: EngineView<TicketConfig>, events: JournalEvent[]): TicketView {
  const view: TicketView = {
    ...run,
    job: 'ticket',
    step: null,
    research: null,
    proposal: null,
    refusals: [],
    apply_refusal: null,
    applied: null,
  };
  for (const event of events) apply(view, event);
  return view;
}

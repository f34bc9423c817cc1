import { count } from '../../rules/text.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { TicketStep } from '../../schemas/ticket/events.js';

const STEPS: Record<TicketStep, string> = {
  consult: 'asking the servers and the memory',
  research: 'researching',
  develop: 'writing the code',
  compile: 'running the compile check',
  gate: 'running the gate',
  apply: 'writing the change to the checkout',
};

export function ticketLogLine(event: JournalEvent): string | null {
  switch (event.type) {
    case 'step_entered':
      return STEPS[event.step];
    case 'change_refused':
      return `back to the executor. ${event.reason}`;
    case 'apply_refused':
      return event.reason;
    case 'applied':
      return `${count(event.files, 'file')} written`;
    default:
      return null;
  }
}

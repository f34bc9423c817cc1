import type { EventTexts } from '../../rules/event-texts.js';
import { count } from '../../rules/text.js';
import type { TicketStep } from '../../schemas/ticket/events.js';

const STEPS: Record<TicketStep, string> = {
  consult: 'asking the servers and the memory',
  research: 'researching',
  develop: 'writing the code',
  compile: 'running the compile check',
  gate: 'running the gate',
  apply: 'writing the change to the checkout',
};

export const TICKET_LOG_LINES: EventTexts = {
  step_entered: ({ step }) => STEPS[step],
  change_refused: ({ reason }) => `back to the executor. ${reason}`,
  apply_refused: ({ reason }) => reason,
  applied: ({ files }) => `${count(files, 'file')} written`,
};

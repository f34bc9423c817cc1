import { Execution } from '../improve/answers.js';
import { type BlobRef, TypeOnly } from '../parts.js';
import { TicketConfig } from './config.js';
import { Proposal, Research, TICKET_EVENTS } from './events.js';
import type { Ticket } from './ticket.js';
import type { TicketProgress } from './view.js';

export interface ResearcherFacts {
  ticket: Ticket;
  /** What the servers and the memory gave. */
  sources: BlobRef;
  rejected_plan: string | null;
}

export interface DeveloperFacts {
  ticket: Ticket;
  findings: string;
  plan: string;
  compile_command: string | null;
  /** Describes the work that the checkout holds from earlier attempts. */
  earlier_summary?: string;
}

export const TICKET = {
  config: TicketConfig,
  limits: { compile_command: TicketConfig.properties.compile_command },
  events: TICKET_EVENTS,
  progress: TypeOnly<TicketProgress>(),
  answers: { researcher: Research, executor: Execution },
  facts: { researcher: TypeOnly<ResearcherFacts>(), executor: TypeOnly<DeveloperFacts>() },
  stateFiles: { research: Research, proposal: Proposal },
  project: (settings: TicketConfig) => ({ settings }),
};

import type { BlobRef } from '../parts.js';
import type { Ticket } from './ticket.js';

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
}

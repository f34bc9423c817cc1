import { Execution } from '../improve/answers.js';
import { TypeOnly } from '../parts.js';
import { Research } from './answers.js';
import { TicketConfig } from './config.js';
import { Proposal, TICKET_EVENTS } from './events.js';
import type { DeveloperFacts, ResearcherFacts } from './facts.js';
import type { TicketProgress } from './view.js';

export const TICKET = {
  config: TicketConfig,
  limits: {},
  events: TICKET_EVENTS,
  progress: TypeOnly<TicketProgress>(),
  answers: { researcher: Research, executor: Execution },
  facts: { researcher: TypeOnly<ResearcherFacts>(), executor: TypeOnly<DeveloperFacts>() },
  stateFiles: { research: Research, proposal: Proposal },
  project: (settings: TicketConfig) => ({ settings }),
};

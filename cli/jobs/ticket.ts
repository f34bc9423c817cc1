import type { TicketView } from '../../schemas/view.js';
import { askDecision, showProposal, showTicket } from '../ticket/checkpoints.js';
import type { CliJob } from './job.js';

export const ticket: CliJob<TicketView> = {
  demo: {
    label:
      'The checks and both checkpoints are real, and the repo is a copy. The first try does not compile.',
    settings: async (...args) => (await import('./ticket-demo.js')).demoSettings(...args),
  },
  checkpoints: {
    print: showTicket,
    showDiff: showProposal,
    ask: askDecision,
    refusal: (view) => view.apply_refusal,
  },
  rows: ({ config, step, wait, started_at }, activity) => [
    {
      name: 'ticket',
      stage: wait?.hash ? 'checkpoint' : (step?.name ?? 'set-up'),
      since: step?.at ?? started_at,
      title: config.ticket.title,
      doing: activity.get(null),
    },
  ],
};

import type { TicketView } from '../../schemas/view.js';
import type { CliJob } from './job.js';

export const ticket: CliJob<TicketView> = {
  demo: {
    label:
      'The checks and both checkpoints are real, and the repo is a copy. The first try does not compile.',
    settings: async (...args) => (await import('./ticket-demo.js')).demoSettings(...args),
  },
  checkpoints: {
    print: async (...args) => (await import('../ticket/show.js')).showTicket(...args),
    showDiff: async (...args) => (await import('../ticket/show.js')).showProposal(...args),
    ask: async (wait) => (await import('../ticket/prompt.js')).askDecision(wait),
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

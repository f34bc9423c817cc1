import { dirname } from 'node:path';
import type { TicketView } from '../../schemas/view.js';
import type { ClientJob } from './job.js';

export const ticket: ClientJob<TicketView> = {
  title: (config) => `Ticket: ${config.ticket.title}`,
  subjectKeys: ['ticket', 'until'],
  targetIsRepo: true,
  restartArgs: ['resume'],
  conflicts: {
    ticket: 'its ticket differs from what the file says now',
    until: 'one is cih ticket research, and the other cih ticket full',
    mcp_servers: 'its MCP servers differ from those that the profile, flags and variables give now',
  },
  async loadKeys({ env_file }) {
    if (env_file === null) return;
    await (await import('../../config/dot-env.js')).loadDotEnv(dirname(env_file));
  },
  hasNextStage: ({ config, research }, given) =>
    config.until === 'research' && research !== null && given.until === 'applied',
  // The research is kept, so its subject must stay the same.
  fixedKeys: ({ research }) => (research ? ['ticket', 'target_repo'] : []),
};

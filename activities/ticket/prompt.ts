import type { TicketConfig } from '../../schemas/ticket/config.js';
import { readBlob } from '../../state/blobs.js';
import type { JobCall, PromptParts } from '../job.js';

export async function prompt({ run, facts }: JobCall<TicketConfig>): Promise<PromptParts> {
  if (!('sources' in facts)) return { template: 'ticket-executor', facts };

  const { sources, ...rest } = facts;
  const consulted = JSON.parse((await readBlob(run.config.state_dir, sources)) ?? '{}');
  return { template: 'researcher', facts: { ...rest, ...consulted } };
}

import type { TicketConfig } from '../../schemas/ticket/config.js';
import { readBlob } from '../../state/blobs.js';
import type { JobCall, PromptParts } from '../job.js';

const shared = ['parts/ticket'];

export async function prompt({ run, facts }: JobCall<TicketConfig>): Promise<PromptParts> {
  if (!('sources' in facts)) {
    const complete = { earlier_summary: null, ...facts };
    return { shared, template: 'ticket-executor', facts: complete };
  }

  const { sources, ...rest } = facts;
  const consulted = JSON.parse((await readBlob(run.config.state_dir, sources)) ?? '{}');
  return { shared, template: 'researcher', facts: { ...rest, ...consulted } };
}

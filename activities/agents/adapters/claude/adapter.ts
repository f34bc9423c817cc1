import type { AgentChoice } from '../../adapter.js';
import { adapterOf, type EventReader } from '../vendor-cli.js';
import { check } from './check.js';
import { Conversation } from './conversation.js';
import { argvFor, CLAUDE, environment } from './invocation.js';
import { needs } from './needs.js';
import { readResult } from './result.js';

/** Claude Code's CLI, in print mode. */
export const claude = adapterOf({
  name: CLAUDE.name,
  capped: true,
  check,
  launch: async (request) => ({ argv: argvFor(request), env: environment(), needs: needs() }),
  eventReader,
});

async function eventReader({ role }: AgentChoice): Promise<EventReader> {
  const conversation = new Conversation();
  return {
    read: (line) => conversation.read(line),
    reply: () =>
      conversation.result && {
        ...readResult(role, conversation.result, conversation),
        cost: conversation.cost() ?? { kind: 'unpriced' },
      },
  };
}

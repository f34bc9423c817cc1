import type { AgentChoice } from '../../adapter.js';
import { adapterOf, type Listener } from '../vendor-cli.js';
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
  listen,
});

async function listen({ role }: AgentChoice): Promise<Listener> {
  const heard = new Conversation();
  return {
    hear: (line) => heard.hear(line),
    reply: () =>
      heard.result && {
        ...readResult(role, heard.result, heard),
        cost: heard.cost() ?? { kind: 'unpriced' },
      },
  };
}

import type { Cost } from '../../../../schemas/call.js';
import { type AgentChoice, FREE, type Reply } from '../../adapter.js';
import { priceList } from '../../pricing.js';
import type { JsonObject } from '../last-object.js';
import { outcomeOfMessage } from '../outcomes.js';
import { amount } from '../printed.js';
import type { EventReader } from '../vendor-cli.js';
import { readFailure } from './failure.js';
import { readHome } from './home.js';

// The parts of `codex exec --json` that matter here.

interface Item {
  type: string;
  text?: string;
  command?: string;
  changes?: { path: string }[];
}

type CodexEvent =
  | { type: 'item.started' | 'item.completed'; item?: Item }
  | { type: 'turn.completed'; usage?: JsonObject }
  | { type: 'turn.failed'; error?: { message?: string } }
  | { type: 'error'; message?: string };

function statusOf({ text, command, changes }: Item): string | null {
  if (command) return `run: ${command.replace(/^\S+ -l?c /, '')}`;
  if (changes) return `edit: ${changes.map(({ path }) => path).join(', ')}`;
  return text ?? null;
}

export async function eventReader({ settings }: AgentChoice): Promise<EventReader> {
  const home = await readHome();
  const prices = await priceList(settings);
  const name = settings.model ?? home.model;

  const costOf = (usage: JsonObject = {}): Cost => {
    const tokens = {
      input: amount(usage.input_tokens) ?? 0,
      output: amount(usage.output_tokens) ?? 0,
      cacheRead: amount(usage.cached_input_tokens) ?? 0,
      cacheWrite: amount(usage.cache_write_input_tokens) ?? 0,
    };
    const usd = name && tokens.input > 0 ? prices.total({ name }, tokens) : null;
    if (usd === null) return { kind: 'unpriced' };
    return { kind: home.onChatGptPlan ? 'estimated' : 'billed', usd };
  };

  let message = '';
  let worked = false;
  let reply: Reply | null = null;

  const read = (event: CodexEvent): string | null => {
    switch (event.type) {
      case 'item.started':
      case 'item.completed':
        if (!event.item || event.item.type === 'error') return null;
        worked = true;
        if (event.item.type === 'agent_message') message = event.item.text ?? '';
        return statusOf(event.item);
      case 'turn.completed':
        reply ??= { ...outcomeOfMessage(message), cost: costOf(event.usage) };
        return null;
      case 'turn.failed':
        // A failed turn does not give the tokens that it used.
        reply ??= {
          ...readFailure(event.error?.message ?? ''),
          cost: worked ? { kind: 'lost' } : FREE,
        };
        return null;
      case 'error':
        return event.message ?? null;
      default:
        return null;
    }
  };
  return { read, reply: () => reply };
}

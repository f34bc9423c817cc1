import { tailOf } from '../../../../rules/text.js';
import type { Cost } from '../../../../schemas/call.js';
import type { ProcessResult } from '../../../process/run.js';
import { type AgentChoice, FREE, type Reply } from '../../adapter.js';
import { type PriceList, priceList } from '../../pricing.js';
import { toolUse } from '../../status-line.js';
import type { JsonObject } from '../last-object.js';
import { outcomeOfMessage } from '../outcomes.js';
import { amount } from '../printed.js';
import type { EventReader } from '../vendor-cli.js';
import { readFailure } from './failure.js';
import { loginKind } from './home.js';

// The parts of `--output-format stream-json` that matter here.

interface Result {
  type: 'result';
  status: 'success' | 'error';
  error?: { message?: string };
  stats?: { models?: Record<string, JsonObject> };
}

type GeminiEvent =
  | Result
  | { type: 'message'; role: 'user' | 'assistant'; content?: string }
  | { type: 'tool_use'; tool_name: string; parameters?: unknown }
  | { type: 'error'; message?: string };

/** Exit statuses with which the CLI gives up before its first event. */
const REFUSALS: Record<number, 'auth' | 'setup'> = { 41: 'auth', 44: 'setup', 52: 'setup' };

/** One call may use several models. Null if one of them has no price. */
function dollarsFor(models: Record<string, JsonObject>, prices: PriceList): number | null {
  let sum = 0;
  for (const [name, usage] of Object.entries(models)) {
    const input = amount(usage.input_tokens) ?? 0;
    // Thinking is billed as output, and shows only in the total.
    const output = Math.max(0, (amount(usage.total_tokens) ?? 0) - input);
    if (input + output === 0) continue;

    const tokens = { input, output, cacheRead: amount(usage.cached) ?? 0, cacheWrite: 0 };
    const usd = prices.total({ name, vendor: 'google' }, tokens);
    if (usd === null) return null;
    sum += usd;
  }
  return sum;
}

function refusalIn(ran: ProcessResult | undefined): Reply | null {
  const cause = REFUSALS[ran?.exitCode ?? 0];
  if (!ran || !cause) return null;
  return { kind: 'blocked', cause, detail: `Gemini CLI: ${tailOf(ran.stderr)}`, cost: FREE };
}

export async function eventReader({ settings }: AgentChoice): Promise<EventReader> {
  const prices = await priceList(settings);
  const kind = (await loginKind()) === 'oauth-personal' ? 'estimated' : 'billed';

  let message = '';
  let lastError = '';
  let result: Result | null = null;

  const replyOf = ({ status, error, stats }: Result, stderr = ''): Reply => {
    const usd = stats?.models ? dollarsFor(stats.models, prices) : null;
    const cost: Cost = usd === null ? { kind: 'unpriced' } : { kind, usd };
    if (status === 'success') return { ...outcomeOfMessage(message), cost };
    return { ...readFailure(error?.message ?? lastError, stderr), cost };
  };

  const read = (event: GeminiEvent): string | null => {
    switch (event.type) {
      case 'message':
        if (event.role !== 'assistant') return null;
        message += event.content ?? '';
        return message;
      case 'tool_use':
        message = '';
        return toolUse(event.tool_name, event.parameters);
      case 'error':
        lastError = event.message ?? '';
        return lastError;
      case 'result':
        result ??= event;
        return null;
      default:
        return null;
    }
  };
  return { read, reply: (ran) => (result ? replyOf(result, ran?.stderr) : refusalIn(ran)) };
}

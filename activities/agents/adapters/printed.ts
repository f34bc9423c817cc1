import type { Cost } from '../../../schemas/call.js';
import type { AgentOutcome } from '../adapter.js';
import type { JsonObject } from './last-object.js';

export function amount(value: unknown): number | null {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : null;
}

export function printedCost(printed: JsonObject | null): Cost | null {
  // The second is what Claude Code prints, for a user who runs it as their own command.
  const usd = amount(printed?.cost_usd) ?? amount(printed?.total_cost_usd);
  return usd === null ? null : { kind: 'billed', usd };
}

/** The state that a program reports in place of an answer, if any. */
export function printedTrouble(printed: JsonObject | null): AgentOutcome | null {
  const said = typeof printed?.message === 'string' ? `: ${printed.message}` : '';

  switch (printed?.error) {
    case 'usage_limit': {
      const seconds = amount(printed.retry_after_seconds);
      const until = seconds === null ? null : Math.ceil(Date.now() + seconds * 1000);
      return { kind: 'limited', detail: `the agent reached a usage limit${said}`, until };
    }
    case 'auth':
      return { kind: 'blocked', cause: 'auth', detail: `the agent's login was refused${said}` };
    case 'billing':
      return { kind: 'blocked', cause: 'billing', detail: `the agent has a billing error${said}` };
    default:
      return null;
  }
}

import { APICallError, RetryError } from 'ai';
import { headOf } from '../../../../rules/text.js';
import { messageOf } from '../../../../schemas/errors.js';
import type { AgentOutcome } from '../../adapter.js';
import { outcomeOfStatus } from '../outcomes.js';

// These come as a 400 or a 429, and no wait ends them.
const OUT_OF_MONEY =
  /insufficient_quota|credit balance|specified (workspace )?API usage limits|billing_(error|hard_limit)|budget.{0,12}exceeded/i;
const OUTAGE = /overloaded|server_error|api_error|terminated|fetch failed|ECONN|socket/i;

function resetFrom(headers: Record<string, string> = {}): number | null {
  const after = headers['retry-after'] ?? '';
  const at = /^[\d.]+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after);
  return Number.isNaN(at) ? null : Math.ceil(at);
}

/** An error in the middle of a stream is a plain object, with no status. */
export function readFailure(model: string, thrown: unknown): AgentOutcome {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const call = APICallError.isInstance(error) ? error : null;
  const message = error instanceof Error ? messageOf(error) : JSON.stringify(error);
  const detail = `${model}: ${headOf(message, 600)}`;
  const words = `${message} ${call?.responseBody ?? ''}`;
  const status = call?.statusCode ?? 0;

  if (OUT_OF_MONEY.test(words)) return { kind: 'blocked', cause: 'billing', detail };
  if (status === 429 || (status < 400 && /rate_limit/.test(words))) {
    return { kind: 'limited', detail, until: resetFrom(call?.responseHeaders) };
  }
  if (status < 400 && (call?.isRetryable || OUTAGE.test(words)))
    return { kind: 'unreachable', detail };
  return outcomeOfStatus(status, detail);
}

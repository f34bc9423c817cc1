import type { AgentOutcome } from '../adapter.js';
import { tailOf } from '../excerpt.js';
import { lastObject } from './last-object.js';

const NO_SUCH_MODEL = /model_not_found|model.* (does not exist|not found|is not supported)/i;

/** What an HTTP status from a model's API means, where its message says nothing more definite. */
export function outcomeOfStatus(status: number | null, detail: string): AgentOutcome {
  if (status === 402) return { kind: 'blocked', cause: 'billing', detail };
  if (status === 429) return { kind: 'limited', detail, until: null };
  if (status === 401 || status === 403) return { kind: 'blocked', cause: 'auth', detail };
  if (status === 408 || (status ?? 0) >= 500) return { kind: 'unreachable', detail };
  if (status === 404 || NO_SUCH_MODEL.test(detail))
    return { kind: 'blocked', cause: 'setup', detail };
  return { kind: 'failed', detail };
}

/** The answer in a model's last message. */
export function outcomeOfMessage(text: string): AgentOutcome {
  const answer = lastObject(text);
  if (answer) return { kind: 'answered', answer };
  const words = tailOf(text) || '(nothing)';
  return { kind: 'invalid', detail: `the last message holds no JSON object: ${words}` };
}

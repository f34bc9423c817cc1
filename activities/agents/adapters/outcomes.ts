import { tailOf } from '../../../rules/text.js';
import type { ProcessResult } from '../../process/run.js';
import type { AgentOutcome, AgentRequest } from '../adapter.js';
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

/** What became of an agent that cih ended before it had answered. */
export function outcomeOfCut(
  agent: string,
  why: 'aborted' | 'timeout' | 'idle',
  { settings, names }: AgentRequest,
): AgentOutcome {
  if (why === 'aborted') return { kind: 'interrupted' };
  const what =
    why === 'timeout'
      ? `took longer than ${settings.agent_timeout} s (${names.timeout})`
      : `was silent for ${settings.agent_idle_timeout} s (${names.idleTimeout})`;
  return { kind: 'failed', detail: `${agent} ${what}`, overtime: true };
}

/** What became of an agent's process that gave no answer. */
export function outcomeOfExit(
  agent: string,
  ran: ProcessResult,
  request: AgentRequest,
): AgentOutcome {
  const words = tailOf(ran.stderr.trim() || ran.stdout);
  const said = words && `: ${words}`;

  if (ran.ending !== 'exited' && ran.ending !== 'stopped')
    return outcomeOfCut(agent, ran.ending, request);
  if (ran.exitCode === 126 || ran.exitCode === 127) {
    return { kind: 'blocked', cause: 'setup', detail: `${agent} could not start${said}` };
  }
  const how = ran.signal ? `was ended by ${ran.signal}` : `exited with status ${ran.exitCode}`;
  return { kind: 'failed', detail: `${agent} ${how}${said}` };
}

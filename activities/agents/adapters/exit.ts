import type { ProcessResult } from '../../process/run.js';
import type { AgentOutcome, AgentRequest } from '../adapter.js';
import { tailOf } from '../excerpt.js';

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
  const failed = (what: string): AgentOutcome => ({ kind: 'failed', detail: `${agent} ${what}` });
  const words = tailOf(ran.stderr.trim() || ran.stdout);
  const said = words && `: ${words}`;

  if (ran.ending !== 'exited' && ran.ending !== 'stopped')
    return outcomeOfCut(agent, ran.ending, request);
  if (ran.exitCode === 126 || ran.exitCode === 127) {
    return { kind: 'blocked', cause: 'setup', detail: `${agent} could not start${said}` };
  }
  if (ran.signal) return failed(`was ended by ${ran.signal}${said}`);
  return failed(`exited with status ${ran.exitCode}${said}`);
}

import type { EventOf, JournalEvent } from '../schemas/events.js';
import { dollars, oneLine } from '../system/text.js';
import { jobLogLine } from './jobs.js';
import { describeWait } from './wait.js';

function callFailure({ role, outcome, detail }: EventOf<'call_finished'>): string | null {
  if (outcome === 'invalid') return `the ${role}'s answer is not valid: ${detail}`;
  if (outcome === 'capped') return `the ${role} was cut off at its reservation`;
  if (outcome === 'failed' || outcome === 'unreachable') return `the ${role} failed: ${detail}`;
  return null;
}

function engineLogLine(event: JournalEvent): string | null {
  switch (event.type) {
    case 'run_started': {
      const verb = event.previous_execution ? 'continues' : 'starts';
      const { target_repo, budget_usd } = event.config;
      const at = event.base && ` at ${event.base.slice(0, 10)}`;
      return `${event.run_id} ${verb} on ${target_repo}${at}, with a budget of ${dollars(budget_usd)}`;
    }
    case 'noted':
      return event.text;
    case 'steered': {
      const { order } = event;
      const words = 'text' in order ? order.text : 'feedback' in order ? order.feedback : null;
      return `${event.source}: ${event.outcome}${words === null ? '' : ` "${words}"`}`;
    }
    case 'waiting':
      return event.wait ? describeWait(event.wait) : 'Running again.';
    case 'published':
      return event.private_reason && `The run goes on privately: ${event.private_reason}`;
    case 'run_finished':
      return `Ended (${event.stopped_reason}). ${event.detail}`;
    case 'call_finished':
      return callFailure(event);
    default:
      return null;
  }
}

/** An event as one line for a person, or null if it is only bookkeeping. */
export function logLine(event: JournalEvent): string | null {
  const text = jobLogLine(event) ?? engineLogLine(event);
  if (!text) return null;
  if (event.iteration === null) return oneLine(text, 600);
  return `[${[event.iteration, event.team].filter(Boolean).join(' ')}] ${oneLine(text, 240)}`;
}

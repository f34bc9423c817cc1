import type { JournalEvent } from '../../schemas/events.js';
import { logLine } from '../../views/log-line.js';
import { type StyledLine, span, type Tone } from './span.js';

function toneOf(event: JournalEvent): Tone {
  switch (event.type) {
    case 'landed':
    case 'applied':
      return 'good';
    case 'run_started':
    case 'iteration_started':
      return 'strong';
    case 'run_finished':
      return event.stopped_reason === 'failed' ? 'bad' : 'strong';
    case 'steered':
      return 'accent';
    case 'team_finished':
    case 'audit_failed':
      return 'bad';
    case 'waiting':
      return event.wait ? 'warning' : 'plain';
    case 'judged':
      return event.verdict.proven ? 'plain' : 'warning';
    case 'reviewed':
      return event.objection === null ? 'plain' : 'warning';
    case 'plan_reviewed':
      return event.review.approved ? 'plain' : 'warning';
    case 'candidate_judged':
      return event.finding.outcome === 'promoted' ? 'good' : 'plain';
    case 'watchdog_acted':
    case 'change_refused':
    case 'apply_refused':
    case 'sent_back':
    case 'call_finished':
    case 'published':
      return 'warning';
    default:
      return 'plain';
  }
}

/** An event as a line of the log, or null if it is only bookkeeping. */
export function eventLine(event: JournalEvent): StyledLine | null {
  const text = logLine(event);
  if (!text) return null;
  const time = new Date(event.at).toTimeString().slice(0, 8);
  return [span(`${time} `, 'faint'), span(text, toneOf(event))];
}

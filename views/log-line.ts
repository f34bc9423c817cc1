import { scoreText } from '../rules/optimize/scores.js';
import { count } from '../rules/text.js';
import type { EventOf, JournalEvent } from '../schemas/events.js';
import type { Judgement } from '../schemas/optimize/events.js';
import type { TicketStep } from '../schemas/ticket/events.js';
import { dollars, oneLine } from '../system/text.js';
import { describeWait } from './status.js';

const OUTCOMES: Record<Judgement['outcome'], string> = {
  promoted: 'is the new champion',
  'not-better': 'is no better',
  failed: 'failed',
  repeat: 'is a repeat',
  unraced: 'was not raced',
};

const STEPS: Record<TicketStep, string> = {
  consult: 'asking the servers and the memory',
  research: 'researching',
  develop: 'writing the code',
  compile: 'running the compile check',
  gate: 'running the gate',
  apply: 'writing the change to the checkout',
};

function troubleIn({ role, outcome, detail }: EventOf<'call_finished'>): string | null {
  if (outcome === 'invalid') return `the ${role}'s answer is not valid: ${detail}`;
  if (outcome === 'capped') return `the ${role} was cut off at its reservation`;
  // The end of a coder's turn tells of this.
  if (outcome === 'failed' && role === 'coder') return null;
  if (outcome === 'failed' || outcome === 'unreachable') return `the ${role} failed: ${detail}`;
  return null;
}

function fleetSentence(event: JournalEvent): string | null {
  switch (event.type) {
    case 'baseline_scored':
      return `Baseline: ${scoreText(event.baseline.score)}`;
    case 'candidate_judged': {
      const { outcome, reason } = event.finding;
      return `${event.entry.id.slice(0, 10)} ${OUTCOMES[outcome]}. ${reason}`;
    }
    case 'coder_finished':
      return event.trouble;
    case 'watchdog_acted':
      return `${event.action} by the watchdog, as ${event.reason}`;
    case 'strategy_changed':
      return `on a plateau, moved to a new strategy: ${event.strategy}`;
    default:
      return null;
  }
}

function ticketSentence(event: JournalEvent): string | null {
  switch (event.type) {
    case 'step_entered':
      return STEPS[event.step];
    case 'change_refused':
      return `back to the executor. ${event.reason}`;
    case 'apply_refused':
      return event.reason;
    case 'applied':
      return `${count(event.files, 'file')} written`;
    default:
      return null;
  }
}

function sentence(event: JournalEvent): string | null {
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
      return event.wait ? describeWait(event.wait) : 'Back at work.';
    case 'published':
      return event.private_reason && `The run goes on privately: ${event.private_reason}`;
    case 'run_finished':
      return `Ended (${event.stopped_reason}). ${event.detail}`;
    case 'iteration_started':
      return `auditing ${event.head.slice(0, 10)}`;
    case 'audited': {
      const { opportunities, charters } = event.audit;
      return `opportunities found: ${opportunities.length}, with ${count(charters.length, 'charter')}`;
    }
    case 'audit_failed':
      return `no audit: ${event.reason}`;
    case 'deferred':
      return event.deferred.map(({ id, reason }) => `${id} is deferred, as ${reason}`).join('; ');
    case 'iteration_finished':
      return event.dry ? 'dry: nothing is worth a team' : null;
    case 'call_finished':
      return troubleIn(event);
    case 'team_started':
      return `${event.title} (${event.charter.proof ?? 'fix'})`;
    case 'plan_reviewed':
      return event.review.approved ? 'plan approved' : `plan rejected: ${event.review.feedback}`;
    case 'judged': {
      const { proven, reason, flags } = event.verdict;
      const flagged =
        flags.length > 0 ? `, with flags: ${flags.map(({ id }) => id).join(', ')}` : '';
      return proven ? `proven by the gate${flagged}` : `refused by the gate: ${reason}`;
    }
    case 'reviewed':
      return event.objection ?? 'approved by the reviewer';
    case 'sent_back':
      return `sent back by the merge queue: ${event.reason}`;
    case 'landed':
      return `landed as ${event.landing.commit.slice(0, 10)}`;
    case 'team_finished':
      return event.end === 'merged' ? null : `${event.end}: ${event.reason}`;
    default:
      return fleetSentence(event) ?? ticketSentence(event);
  }
}

/** An event as one line for a person, or null if it is only bookkeeping. */
export function logLine(event: JournalEvent): string | null {
  const text = sentence(event);
  if (!text) return null;
  if (event.iteration === null) return oneLine(text, 600);
  return `[${[event.iteration, event.team].filter(Boolean).join(' ')}] ${oneLine(text, 240)}`;
}

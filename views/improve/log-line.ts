import { count } from '../../rules/text.js';
import type { JournalEvent } from '../../schemas/events.js';

export function improveLogLine(event: JournalEvent): string | null {
  switch (event.type) {
    case 'iteration_started':
      return `auditing ${event.head.slice(0, 10)}`;
    case 'iteration_finished':
      return event.dry ? 'dry: nothing is worth a team' : null;
    case 'audited': {
      const { opportunities, charters } = event.audit;
      return `opportunities found: ${opportunities.length}, with ${count(charters.length, 'charter')}`;
    }
    case 'audit_failed':
      return `no audit: ${event.reason}`;
    case 'deferred':
      return event.deferred.map(({ id, reason }) => `${id} is deferred, as ${reason}`).join('; ');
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
      return null;
  }
}

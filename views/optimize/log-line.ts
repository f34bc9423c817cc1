import { scoreText } from '../../rules/optimize/scores.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { Judgement } from '../../schemas/optimize/events.js';

const OUTCOMES: Record<Judgement['outcome'], string> = {
  promoted: 'is the new champion',
  'not-better': 'is no better',
  failed: 'failed',
  repeat: 'is a repeat',
  unraced: 'was not raced',
};

export function optimizeLogLine(event: JournalEvent): string | null {
  switch (event.type) {
    case 'baseline_scored':
      return `Baseline: ${scoreText(event.baseline.score)}`;
    case 'candidate_judged': {
      const { outcome, reason } = event.finding;
      return `${event.entry.id.slice(0, 10)} ${OUTCOMES[outcome]}. ${reason}`;
    }
    case 'call_finished':
      // `coder_finished` reports the failure.
      return event.role === 'coder' && event.outcome === 'failed' ? '' : null;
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

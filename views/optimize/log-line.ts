import type { EventTexts } from '../../rules/event-texts.js';
import { scoreText } from '../../rules/optimize/scores.js';
import type { JournalEvent } from '../../schemas/events.js';
import { detailLines } from './details.js';
import { describeExploration, type Outcome, outcomeOf } from './status.js';

const OUTCOMES: Record<Outcome, string> = {
  promoted: 'is the new champion',
  'not-better': 'is no better',
  'below-margin': 'is below the margin',
  failed: 'failed',
  repeat: 'is a repeat',
  unraced: 'was not raced',
};

export const OPTIMIZE_LOG_LINES: EventTexts = {
  baseline_scored: ({ baseline }) => `Baseline: ${scoreText(baseline.score)}`,
  coder_started: ({ exploration }) =>
    exploration ? `on a plateau, ${describeExploration(exploration)}` : null,
  candidate_judged: ({ entry, finding }) =>
    `${entry.id.slice(0, 10)} ${OUTCOMES[outcomeOf(finding)]}. ${finding.reason}`,
  // `coder_finished` reports the failure.
  call_finished: ({ role, outcome }) => (role === 'coder' && outcome === 'failed' ? '' : null),
  coder_finished: ({ trouble }) => trouble,
  watchdog_acted: ({ action, reason }) => `${action} by the watchdog, as ${reason}`,
  strategy_changed: ({ strategy }) => `on a plateau, moved to a new strategy: ${strategy}`,
};

export function optimizeLogDetails(event: JournalEvent): string[] {
  if (event.type === 'baseline_scored') return detailLines({ metrics: event.metrics });
  return event.type === 'candidate_judged' ? detailLines(event.finding) : [];
}

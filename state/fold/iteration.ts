import type { JournalEvent } from '../../schemas/events.js';
import type { IterationView } from '../../schemas/view.js';
import { inOrder } from './order.js';
import { addSpend, NO_SPEND, spendOf } from './spend.js';
import { applyToTeam, newTeam } from './team.js';

function applyToIteration(view: IterationView, event: JournalEvent): void {
  view.updated_at = event.at;

  switch (event.type) {
    case 'audited':
      view.audit = event.audit;
      view.audit_failure = null;
      view.dry = null;
      break;
    case 'audit_failed':
      view.audit_failure = event.reason;
      break;
    case 'deferred': {
      const again = new Set(event.deferred.map(({ id }) => id));
      view.deferred = [...view.deferred.filter(({ id }) => !again.has(id)), ...event.deferred];
      break;
    }
    case 'ledger_changed': {
      const entries = [...view.ledger_changes, ...event.entries];
      view.ledger_changes = [...new Map(entries.map((entry) => [entry.fp, entry])).values()];
      view.ledger_updated_at = event.at;
      break;
    }
    case 'call_started':
      view.calls_running.push(event);
      break;
    case 'call_finished':
      view.calls_running = view.calls_running.filter(({ key }) => key !== event.key);
      view.spend = addSpend(view.spend, spendOf(event));
      break;
    case 'team_started':
      view.deferred = view.deferred.filter(({ id }) => id !== event.team);
      if (event.team === null || view.teams.some(({ id }) => id === event.team)) break;
      view.teams.push(newTeam(event.team, event));
      break;
    case 'iteration_finished':
      view.dry = event.dry;
      break;
  }

  const team = view.teams.find(({ id }) => id === event.team);
  if (team) applyToTeam(team, event);
}

export function foldIteration(number: number, events: JournalEvent[]): IterationView {
  const ordered = inOrder(events);
  const startedAt = ordered[0]?.at ?? '';
  const view: IterationView = {
    number,
    started_at: startedAt,
    updated_at: startedAt,
    dry: null,
    audit: null,
    audit_failure: null,
    deferred: [],
    teams: [],
    ledger_changes: [],
    ledger_updated_at: '',
    spend: NO_SPEND,
    calls_running: [],
  };
  for (const event of ordered) applyToIteration(view, event);
  return view;
}

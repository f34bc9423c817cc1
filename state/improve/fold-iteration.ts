import type { JournalEvent } from '../../schemas/events.js';
import type { IterationView } from '../../schemas/improve/view.js';
import type { Iteration } from '../fold/iteration.js';
import { totalOf } from '../fold/spend.js';
import { applyToTeam, newTeam } from './fold-team.js';

function applyToIteration(view: IterationView, event: JournalEvent): void {
  switch (event.type) {
    case 'areas_chosen':
      view.areas = event.areas;
      break;
    case 'areas_counted':
      view.area_count = event.count;
      break;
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
    case 'ledger_changed':
      view.ledger_changes.push(...event.entries);
      view.ledger_updated_at = event.at;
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

const cache = new WeakMap<Iteration, IterationView>();

export function foldIteration(iteration: Iteration): IterationView {
  const cached = cache.get(iteration);
  if (cached) return cached;

  const { number, started_at, updated_at, spend_by_role, events } = iteration;
  const view: IterationView = {
    number,
    started_at,
    updated_at,
    dry: null,
    areas: null,
    area_count: null,
    audit: null,
    audit_failure: null,
    deferred: [],
    teams: [],
    ledger_changes: [],
    ledger_updated_at: '',
    spend: totalOf(spend_by_role),
  };
  for (const event of events) applyToIteration(view, event);
  cache.set(iteration, view);
  return view;
}

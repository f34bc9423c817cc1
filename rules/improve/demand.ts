import type { ImproveState } from '../../schemas/improve/state.js';
import type { Demand } from '../areas/choose.js';
import { affordableAudits } from '../budget.js';
import { roomForChanges, teamsLeft } from './ending.js';
import { deservesTeam } from './ledger.js';

/** What the next iteration needs of its audits. */
export function demandOf(state: ImproveState): Demand {
  const { config } = state.run;
  const teams = Math.min(config.max_teams_per_iteration, teamsLeft(state), roomForChanges(state));
  const open = Object.values(state.ledger)
    .filter((entry) => deservesTeam(entry, config.value_threshold))
    .sort((a, b) => b.value - a.value)
    .slice(0, teams)
    .map(({ fp, value, scope, title, rationale }) => ({
      fp,
      value,
      scope,
      text: `${title}\n${rationale}`,
    }));
  return {
    open,
    freeTeams: teams - open.length,
    affordable: affordableAudits(config, state.spend),
    isSteered: state.directives.length > 0,
  };
}

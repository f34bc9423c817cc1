import { readFleet } from '../config/optimize/fleet-file.js';
import { normalized } from '../config/settings.js';
import type { GivenSettings } from './options.js';

/** A fleet's file and its problem, as the settings of a run. `overrides` win over them. */
export async function fleetSettings(
  fleetFile: string,
  overrides: GivenSettings,
): Promise<GivenSettings> {
  const { fleet, problem, problemDir } = await readFleet(fleetFile);
  const { heartbeat_seconds: _, lease_seconds: __, ...policies } = fleet.policies;

  return normalized({
    run_name: fleet.run_name,
    budget_usd: fleet.budgets.total_usd,
    coder_budget_usd: fleet.budgets.per_role_usd.coder ?? null,
    ...policies,
    ...overrides,
    job: 'optimize',
    target_repo: problemDir,
    coders: fleet.coders.map((coder) =>
      overrides.agent === 'external' ? { ...coder, adapter: 'external' } : coder,
    ),
    problem,
  });
}

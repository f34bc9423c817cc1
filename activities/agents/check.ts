import { isDeepStrictEqual } from 'node:util';
import { fleetAgentGroups } from '../../rules/optimize/coders.js';
import { type AgentGroup, agentGroups } from '../../rules/role-agents.js';
import type { AgentSettings } from '../../schemas/agent-settings.js';
import type { Role } from '../../schemas/answers.js';
import type { AgentCheck } from '../../schemas/call.js';
import { BadInput } from '../../schemas/errors.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { isOptimize } from '../../schemas/project.js';
import type { Scope } from '../process/scope.js';
import { sandboxWarnings } from '../sandbox/available.js';
import { adapterFor } from './adapters/index.js';

interface Checked {
  settings: AgentSettings | OptimizeConfig;
  /** Those of the settings' own job, if not given. */
  roles?: Role[];
}

function labelled({ settings, roles }: Checked): (AgentGroup & { label: string })[] {
  if (isOptimize(settings)) return fleetAgentGroups(settings);
  const cast = agentGroups(settings, roles);
  return cast.map((part) => ({
    ...part,
    label: cast.length === 1 ? 'Agents' : `Agent for ${part.roles.join(', ')}`,
  }));
}

const HOLDS_MS = 30_000;
let ahead: { cast: AgentGroup[]; found: AgentCheck; at: number } | null = null;

/** For a client. A worker in the same process then takes the result, as a CLI's login is slow to ask. */
export async function checkAgentsAhead(checked: Checked, scope: Scope): Promise<void> {
  ahead = null;
  const found = await checkAgents(checked, scope);
  ahead = { cast: labelled(checked), found, at: Date.now() };
}

/** Finds out, at no cost, whether the agents can start and who pays. Throws BadInput if not. */
export async function checkAgents(checked: Checked, scope: Scope): Promise<AgentCheck> {
  const known = ahead;
  ahead = null;
  const isFresh = known && Date.now() - known.at < HOLDS_MS;
  if (isFresh && isDeepStrictEqual(known.cast, labelled(checked))) return known.found;

  const warnings = await sandboxWarnings(checked.settings.sandbox);
  const found: AgentCheck = { notes: [], cappedRoles: [] };

  for (const { settings, roles, label } of labelled(checked)) {
    const adapter = adapterFor(settings);
    const said = await adapter.check(settings, scope).catch((error: unknown) => {
      if (!(error instanceof BadInput && roles.includes('coder'))) throw error;
      throw new BadInput(`${label}: ${error.message.replace('--agent-command', 'its command')}`);
    });
    found.notes.push(`${label}: ${said}`);
    if (adapter.capped) found.cappedRoles.push(...roles);
  }
  return { ...found, notes: [...found.notes, ...warnings] };
}

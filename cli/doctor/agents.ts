import { adapterFor, VENDOR_CLIS } from '../../activities/agents/adapters/index.js';
import type { Scope } from '../../activities/process/scope.js';
import { agentGroups, roleAgents } from '../../rules/role-agents.js';
import type { AgentSettings } from '../../schemas/agent-settings.js';
import { type Diagnosis, diagnose } from './diagnosis.js';

/** The agents that the run would use, then the vendors' other CLIs. */
export async function examineAgents(
  settings: AgentSettings,
  namedAgent: boolean,
  scope: Scope,
): Promise<Diagnosis[]> {
  const used = agentGroups(settings).map((group) => group.settings);
  const others = VENDOR_CLIS.filter((agent) => !used.some((own) => own.agent === agent));
  const chosen = ({ agent }: AgentSettings): boolean =>
    namedAgent || agent !== 'claude' || roleAgents(settings).some((each) => each.agent === agent);

  const examine = (own: AgentSettings, needed: boolean): Promise<Diagnosis> =>
    diagnose(own.agent, () => adapterFor(own).check(own, scope), needed ? 'failed' : 'warning');

  const diagnoses: Diagnosis[] = [];
  for (const own of used) diagnoses.push(await examine(own, chosen(own)));
  for (const agent of others) {
    diagnoses.push(await examine({ ...settings, agent, model: null }, false));
  }
  return diagnoses;
}

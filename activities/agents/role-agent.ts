import { agentOfCoder } from '../../rules/optimize/coders.js';
import { settingsFor } from '../../rules/role-agents.js';
import type { AgentSettings } from '../../schemas/agent-settings.js';
import type { AgentCall } from '../../schemas/call.js';
import { isOptimize } from '../../schemas/project.js';
import type { Adapter } from './adapter.js';
import { adapterFor } from './adapters/index.js';
import { scripted } from './adapters/scripted.js';

/** Who plays this call. */
export function agentOf({ run, role, facts }: AgentCall): {
  settings: AgentSettings;
  adapter: Adapter;
} {
  const { config } = run;
  const settings = isOptimize(config)
    ? agentOfCoder(config, 'coder' in facts ? facts.coder : '')
    : settingsFor(config, role);
  const playsScript = role === 'coder' && settings.agent === 'recorded';
  return { settings, adapter: playsScript ? scripted : adapterFor(settings) };
}

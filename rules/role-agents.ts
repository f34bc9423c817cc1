import { AgentSettings, EFFORTS } from '../schemas/agent-settings.js';
import { answerSchemas, type Role } from '../schemas/answers.js';
import { BadInput } from '../schemas/errors.js';
import { jobOf } from '../schemas/job-of.js';
import { JOB_NAMES, JOBS, type Job, type JobConfig } from '../schemas/jobs.js';

type Agent = AgentSettings['agent'];

function rolesOf(job: Job): Role[] {
  return Object.keys(JOBS[job].answers) as Role[];
}

/** A job without `role_agents` chooses the agents of its roles in its own way. */
const FIXED_ROLES = JOB_NAMES.filter(
  (job) => !('role_agents' in JOBS[job].config.properties),
).flatMap(rolesOf);
const ROLES = (Object.keys(answerSchemas) as Role[]).filter((role) => !FIXED_ROLES.includes(role));
const AGENTS = (AgentSettings.properties.agent as { enum?: Agent[] }).enum ?? [];

interface RoleAgent {
  role: Role;
  agent: Agent;
  model: string | undefined;
}

interface RoleEffort {
  role: Role;
  effort: (typeof EFFORTS)[number];
}

function oneOf<Word>(words: readonly Word[], noun: string, given: string, source: string): Word {
  const word = words.find((each) => each === given.trim().toLowerCase());
  if (word) return word;
  throw new BadInput(`${source}: there is no such ${noun}; choose one of ${words.join(', ')}`);
}

function parseRoleAgent(entry: string): RoleAgent {
  const source = `--role-agent ${entry}`;
  const [, role, agent, model] = /^([^=]+)=([^:]+)(?::(.+))?$/.exec(entry.trim()) ?? [];
  if (!role || !agent) throw new BadInput(`${source}: write ROLE=AGENT or ROLE=AGENT:MODEL`);
  return {
    role: oneOf(ROLES, 'role', role, source),
    agent: oneOf(AGENTS, 'agent', agent, source),
    model: model?.trim(),
  };
}

function parseRoleEffort(entry: string): RoleEffort {
  const source = `--role-effort ${entry}`;
  const [, role, effort] = /^([^=]+)=(.+)$/.exec(entry.trim()) ?? [];
  if (!role || !effort) throw new BadInput(`${source}: write ROLE=EFFORT`);
  return {
    role: oneOf(ROLES, 'role', role, source),
    effort: oneOf(EFFORTS, 'effort', effort, source),
  };
}

/** The roles that do not use the run's own effort. Throws BadInput for a bad entry. */
export function roleEfforts(settings: Pick<AgentSettings, 'role_efforts'>): RoleEffort[] {
  return (settings.role_efforts ?? []).map(parseRoleEffort);
}

/** The roles that do not use the run's own agent. Throws BadInput for a bad entry. */
export function roleAgents({ role_agents }: Pick<AgentSettings, 'role_agents'>): RoleAgent[] {
  return role_agents.map(parseRoleAgent);
}

/** A command or a recording takes the place of the default agent, so that none is paid by mistake. */
function ownAgent(settings: AgentSettings): Agent {
  const unused = (agent: Agent): boolean =>
    !roleAgents(settings).some((each) => each.agent === agent);
  if (settings.agent !== 'claude') return settings.agent;
  if (settings.agent_command && unused('command')) return 'command';
  if (settings.acp_command && unused('acp')) return 'acp';
  return settings.recording && unused('recorded') ? 'recorded' : 'claude';
}

/** The settings with `agent`, `model` and `effort` as they apply to one role. */
export function settingsFor<S extends AgentSettings>(settings: S, role: Role): S {
  const own = ownAgent(settings);
  const { agent = own, model } = roleAgents(settings).findLast((each) => each.role === role) ?? {};
  const { effort } = roleEfforts(settings).findLast((each) => each.role === role) ?? settings;
  // The run's model is a name that only the run's own agent knows.
  return { ...settings, agent, effort, model: model ?? (agent === own ? settings.model : null) };
}

export interface AgentGroup {
  settings: AgentSettings;
  roles: Role[];
}

/** A job's roles, grouped by their agent and model. */
export function agentGroups(
  settings: AgentSettings,
  roles = rolesOf(jobOf(settings)),
): AgentGroup[] {
  const groups = new Map<string, AgentGroup>();
  for (const role of roles) {
    const own = settingsFor(settings, role);
    const key = `${own.agent}:${own.model ?? ''}`;
    groups.set(key, { settings: own, roles: [...(groups.get(key)?.roles ?? []), role] });
  }
  return [...groups.values()];
}

/** The command that starts the ACP agent. Throws BadInput if there is none. */
export function acpCommand({ acp_command }: Pick<AgentSettings, 'acp_command'>): string {
  if (acp_command?.trim()) return acp_command;
  throw new BadInput(
    "the acp agent has no command to start; give one with --acp-command, such as 'opencode acp'",
  );
}

/** Whether any role is run by an external agent, through `cih agent`. */
export function hasExternalAgent(settings: AgentSettings | JobConfig): boolean {
  if ('coders' in settings) return settings.coders.some(({ adapter }) => adapter === 'external');
  return agentGroups(settings).some((group) => group.settings.agent === 'external');
}

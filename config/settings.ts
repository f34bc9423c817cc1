import { statSync } from 'node:fs';
import type { Static, TObject } from '@sinclair/typebox';
import { suiteEntries } from '../rules/gate/suites/entries.js';
import { commitAuthor } from '../rules/improve/commit-author.js';
import { acpCommand, roleAgents, roleEfforts } from '../rules/role-agents.js';
import { userPrices } from '../rules/token-prices.js';
import { coerce } from '../schemas/coerce.js';
import { BadInput } from '../schemas/errors.js';
import { ImproveConfig, ImproveLimits } from '../schemas/improve/config.js';
import { JOB_NAMES, JOBS, type JobConfig, JobLimits } from '../schemas/jobs.js';
import { checkWithPaths } from '../schemas/validate.js';
import { isWithin, nearestExisting, realPath } from '../system/paths.js';

export const PATH_KEYS = ['target_repo', 'state_dir', 'recording', 'continue_from', 'memory_dir'];
const LONGEST_CONFIG = 200_000;

type CheckedSettings = JobConfig &
  Partial<
    Pick<
      ImproveConfig,
      'mode' | 'iterations' | 'role_agents' | 'role_efforts' | 'suites' | 'skip_suites'
    >
  > &
  Partial<Pick<ImproveConfig, 'agent' | 'acp_command' | 'commit_author' | 'sign_off'>>;

export function assertApart(target: string, stateDir: string): void {
  const choose = 'choose one outside it with --state-dir';
  if (target === stateDir) {
    throw new BadInput(
      `state folder ${stateDir} is the target itself; they must be distinct, so ${choose}`,
    );
  }
  if (isWithin(stateDir, target)) {
    throw new BadInput(`state folder ${stateDir} is nested inside the target ${target}; ${choose}`);
  }
  if (isWithin(target, stateDir)) {
    throw new BadInput(
      `the target ${target} is nested inside the state folder ${stateDir}; choose another with --state-dir`,
    );
  }
}

function assertCanBeFolder(stateDir: string): void {
  const path = nearestExisting(stateDir);
  if (statSync(path).isDirectory()) return;
  throw new BadInput(`state folder ${stateDir} cannot be made: ${path} is a file, not a folder`);
}

/** The main job's schema reports a `job` that names no job. */
function schemaFor({ job }: { job?: unknown }): TObject {
  const named = JOB_NAMES.find((name) => name === job);
  return named ? JOBS[named].config : ImproveConfig;
}

/** Whether `role_agents`, which is not validated yet, gives this agent a role. */
export function hasRole({ role_agents }: Record<string, unknown>, agent: string): boolean {
  return new RegExp(`=\\s*${agent}`, 'i').test(String(role_agents));
}

/** The agents that were given a command, and no role of their own. */
function agentsImpliedBy(settings: Record<string, unknown>): string[] {
  return Object.entries({ command: settings.agent_command, acp: settings.acp_command })
    .filter(([agent, command]) => command != null && !hasRole(settings, agent))
    .map(([agent]) => agent);
}

/** Settings as a user gave them, in the form in which a config stores them. */
export function normalized(given: object): Record<string, unknown> {
  const settings = coerce(schemaFor(given), given);
  for (const key of PATH_KEYS) {
    const path = settings[key];
    if (typeof path === 'string' && path !== '') settings[key] = realPath(path);
  }

  // A run.json names the default agent too, and that must not override a command given with it.
  const [agent, rival] = agentsImpliedBy(settings);
  if (rival) {
    throw new BadInput(
      '--agent-command and --acp-command would both play every role; leave one out, or give it a role with --role-agent',
    );
  }
  if (agent) settings.agent = agent;
  return settings;
}

/** The defaults that follow from other settings, as far as the schema has them. */
function impliedBy({ iterations, recording }: Record<string, unknown>, schema: TObject): object {
  const asked = Number.isInteger(iterations) ? Number(iterations) : 0;
  const implied = {
    ...(iterations != null && { mode: 'fixed-N' }),
    ...(asked > ImproveLimits.properties.max_iterations.default && { max_iterations: asked }),
    ...(recording != null && { agent: 'recorded' }),
  };
  return Object.fromEntries(Object.entries(implied).filter(([key]) => key in schema.properties));
}

function validated<Schema extends TObject>(schema: Schema, given: object): Static<Schema> {
  const settings = normalized(given);
  const checked = checkWithPaths(schema, { ...impliedBy(settings, schema), ...settings });
  if (!checked.valid) {
    const { faults } = checked;
    const hint = faults.some(({ path, keyword }) => keyword === 'required' && path[0] === 'mode')
      ? '; give --mode until-converged, or --mode fixed-N with --iterations'
      : '';
    throw new BadInput(`bad config: ${faults.map(({ message }) => message).join('; ')}${hint}`);
  }

  // In the schema's order, so that run.json reads the same however the config was given.
  const keys = Object.keys(schema.properties).filter((key) => key in checked.value);
  return Object.fromEntries(keys.map((key) => [key, checked.value[key]]));
}

function assertNotTooLong(config: object): void {
  const size = (value: unknown): number => JSON.stringify(value ?? null).length;
  if (size(config) <= LONGEST_CONFIG) return;
  const [longest] = Object.entries(config).sort(([, a], [, b]) => size(b) - size(a));
  throw new BadInput(
    `the config is over ${LONGEST_CONFIG} characters; shorten the ${longest?.[0]}`,
  );
}

/** Each rule is about a setting, and applies to whichever job has it. */
function usable<Config extends CheckedSettings>(config: Config): Config {
  const { mode, iterations, role_agents = [] } = config;
  if (mode === 'fixed-N' && iterations === null) {
    throw new BadInput('mode fixed-N needs a number of iterations; give one with --iterations');
  }
  if (mode === 'until-converged' && iterations !== null) {
    throw new BadInput('mode until-converged takes no iterations; cap it with --max-iterations');
  }
  assertNotTooLong(config);
  const agents = [config, ...roleAgents({ role_agents })].map(({ agent }) => agent);
  if (agents.includes('acp')) acpCommand(config);
  roleEfforts(config);
  commitAuthor(config);
  userPrices(config.model_prices);
  suiteEntries([...(config.suites ?? []), ...(config.skip_suites ?? [])]);
  assertApart(config.target_repo, config.state_dir);
  assertCanBeFolder(config.state_dir);
  return config;
}

/** Validates the main job's config and fills in its defaults. It starts nothing and writes nothing. */
export function resolveConfig(given: object): ImproveConfig {
  return usable(validated(ImproveConfig, given ?? {}));
}

/** As `resolveConfig`, for the job that the settings name. */
export function resolveJobConfig(given: object): JobConfig {
  return usable(validated(schemaFor(given ?? {}), given ?? {}) as JobConfig);
}

export function limitsOf(config: JobConfig): Partial<JobLimits> {
  return Object.fromEntries(Object.entries(config).filter(([key]) => key in JobLimits.properties));
}

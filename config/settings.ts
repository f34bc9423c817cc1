import { statSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import type { Static, TObject } from '@sinclair/typebox';
import { ownPrices } from '../rules/prices.js';
import { roleAgents } from '../rules/role-agents.js';
import { coerce } from '../schemas/coerce.js';
import { ImproveConfig, ImproveLimits } from '../schemas/config.js';
import { BadInput } from '../schemas/errors.js';
import { configSchemas, type JobConfig, JobLimits } from '../schemas/job.js';
import { isOptimize, jobOf } from '../schemas/project.js';
import { check } from '../schemas/validate.js';
import { realPath } from '../system/paths.js';

const PATH_KEYS = ['target_repo', 'state_dir', 'recording', 'continue_from', 'memory_dir'];
const LONGEST_CONFIG = 200_000;

function contains(outer: string, inner: string): boolean {
  return relative(outer, inner).split('/')[0] !== '..';
}

export function assertApart(target: string, stateDir: string): void {
  const choose = 'choose one outside it with --state-dir';
  if (target === stateDir) {
    throw new BadInput(
      `state folder ${stateDir} is the target itself; they must be distinct, so ${choose}`,
    );
  }
  if (contains(target, stateDir)) {
    throw new BadInput(`state folder ${stateDir} is nested inside the target ${target}; ${choose}`);
  }
  if (contains(stateDir, target)) {
    throw new BadInput(
      `the target ${target} is nested inside the state folder ${stateDir}; choose another with --state-dir`,
    );
  }
}

function assertCanBeFolder(stateDir: string): void {
  for (let path = stateDir; path !== dirname(path); path = dirname(path)) {
    let isFolder: boolean;
    try {
      isFolder = statSync(path).isDirectory();
    } catch {
      continue;
    }
    if (isFolder) return;
    throw new BadInput(`state folder ${stateDir} cannot be made: ${path} is a file, not a folder`);
  }
}

function schemaFor(given: object): TObject {
  const job = 'job' in given ? given.job : null;
  return job === 'optimize' || job === 'ticket' ? configSchemas[job] : ImproveConfig;
}

/** Settings as a user gave them, in the form in which a config stores them. */
export function normalized(given: object): Record<string, unknown> {
  const settings = coerce(schemaFor(given), given);
  for (const key of PATH_KEYS) {
    const path = settings[key];
    if (typeof path === 'string' && path !== '') settings[key] = realPath(path);
  }

  // A run.json names the default agent too, and that must not outvote a command given with it.
  const playsOneRole = /=\s*command/i.test(String(settings.role_agents));
  if (settings.agent_command != null && !playsOneRole) settings.agent = 'command';
  return settings;
}

function impliedMode({ iterations }: Record<string, unknown>): object {
  const asked = Number.isInteger(iterations) ? (iterations as number) : 0;
  return {
    ...(iterations != null && { mode: 'fixed-N' }),
    ...(asked > ImproveLimits.properties.max_iterations.default && { max_iterations: asked }),
  };
}

function impliedAgent({ recording }: Record<string, unknown>): object {
  return recording == null ? {} : { agent: 'recorded' };
}

function validated<Schema extends TObject>(schema: Schema, settings: object): Static<Schema> {
  const checked = check(schema, settings);
  if (!checked.valid) {
    const hint = checked.problems.includes('mode is missing')
      ? '; give --mode until-converged, or --mode fixed-N with --iterations'
      : '';
    throw new BadInput(`bad config: ${checked.problems.join('; ')}${hint}`);
  }

  // In the schema's order, so that run.json reads the same however the config was given.
  const keys = Object.keys(schema.properties).filter((key) => key in checked.value);
  return Object.fromEntries(keys.map((key) => [key, checked.value[key]]));
}

function assertWorkable<Settings extends JobConfig>(config: Settings): Settings {
  if (JSON.stringify(config).length > LONGEST_CONFIG) {
    const text = { improve: 'brief', optimize: "problem's description", ticket: 'ticket' }[
      jobOf(config)
    ];
    throw new BadInput(`the config is over ${LONGEST_CONFIG} characters; shorten the ${text}`);
  }
  if (!isOptimize(config)) roleAgents(config);
  ownPrices(config.model_prices);
  assertApart(config.target_repo, config.state_dir);
  assertCanBeFolder(config.state_dir);
  return config;
}

/** Validates the main job's config and fills in its defaults. It starts nothing and writes nothing. */
export function resolveConfig(given: object): ImproveConfig {
  const settings = normalized(given ?? {});
  const config = validated(ImproveConfig, {
    ...impliedMode(settings),
    ...impliedAgent(settings),
    ...settings,
  });

  if (config.mode === 'fixed-N' && config.iterations === null) {
    throw new BadInput('mode fixed-N needs a number of iterations; give one with --iterations');
  }
  if (config.mode === 'until-converged' && config.iterations !== null) {
    throw new BadInput('mode until-converged takes no iterations; cap it with --max-iterations');
  }
  return assertWorkable(config);
}

/** Likewise for the job that the settings name. */
export function resolveJobConfig(given: object): JobConfig {
  const schema = schemaFor(given ?? {});
  if (schema === ImproveConfig) return resolveConfig(given);

  const settings = normalized(given);
  return assertWorkable(validated(schema, { ...impliedAgent(settings), ...settings }) as JobConfig);
}

export function limitsOf(config: JobConfig): Partial<JobLimits> {
  return Object.fromEntries(Object.entries(config).filter(([key]) => key in JobLimits.properties));
}

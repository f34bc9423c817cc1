import type { TObject } from '@sinclair/typebox';
import { hasRole, normalized } from './settings.js';

export type Settings = Record<string, unknown>;

/** The settings of one config file. */
export interface Layer {
  source: string;
  settings: Settings;
}

/** Settings by key, each with where it came from. */
export type Origins = Record<string, { value: unknown; source: string }>;

/** The agents that need a setting of their own to start. */
const PROGRAM_KEYS = { command: 'agent_command', acp: 'acp_command', recorded: 'recording' };

function agentOf(settings: Settings): unknown {
  const plays = settings.recording != null && !hasRole(settings, 'recorded');
  return settings.agent ?? (plays ? 'recorded' : undefined);
}

function changesAgent(lower: Settings, upper: Settings): boolean {
  const agent = agentOf(upper);
  if (agent === undefined) return false;
  const key = Object.entries(PROGRAM_KEYS).find(([name]) => name === agent)?.[1];
  const isOtherProgram = key && key in lower && key in upper && lower[key] !== upper[key];
  return agent !== (agentOf(lower) ?? 'claude') || Boolean(isOtherProgram);
}

/** The keys of `lower` that `upper` sets too, or that would work against what it sets. */
function overridden(lower: Settings, upper: Settings): string[] {
  const keys = Object.keys(upper);
  if (upper.mode === 'until-converged') keys.push('iterations');
  if (upper.suites != null) keys.push('test_command', 'tdd_adapter');
  if (upper.iterations != null) keys.push('mode');
  if (Number(upper.iterations) > Number(lower.max_iterations)) keys.push('max_iterations');
  // A model's name means nothing to another agent, and no role is left with one that costs money.
  if (changesAgent(lower, upper)) keys.push('agent', 'model', 'role_agents');

  // A program that has lost its role would otherwise take all roles.
  const own = agentOf(upper) ?? agentOf(lower);
  const roles = keys.includes('role_agents') ? upper : lower;
  const unused = Object.entries(PROGRAM_KEYS).filter(
    ([agent]) => agent !== own && !hasRole(roles, agent),
  );
  return [...keys, ...unused.map(([, key]) => key)];
}

export function valuesOf(origins: Origins): Settings {
  return Object.fromEntries(Object.entries(origins).map(([key, { value }]) => [key, value]));
}

function under(upper: Settings, lower: Origins): Origins {
  const dropped = overridden(valuesOf(lower), upper);
  return Object.fromEntries(Object.entries(lower).filter(([key]) => !dropped.includes(key)));
}

/** A repo's file adds to the paths that the user's own file forbids, since it must not lift them. */
function joined(key: string, lower: unknown, upper: unknown): unknown {
  return key === 'forbidden_paths' ? [lower ?? [], upper].flat() : upper;
}

/** What the files add to the given settings, of the keys in `schema`. A later file wins. */
export function inheritedFrom(files: (Layer | null)[], given: Settings, schema: TObject): Origins {
  let origins: Origins = {};
  for (const { source, settings } of files.filter((file) => file !== null)) {
    const own = Object.entries(settings)
      .filter(([key]) => key in schema.properties)
      .map(([key, value]) => [key, { value: joined(key, origins[key]?.value, value), source }]);
    origins = { ...under(settings, origins), ...Object.fromEntries(own) };
  }
  return under(normalized(given), origins);
}

export function sayFilesRead(origins: Origins, say?: (line: string) => void): void {
  const sources = new Set(Object.values(origins).map(({ source }) => source));
  if (sources.size > 0) say?.(`Using settings from ${[...sources].join(' and ')}.`);
}

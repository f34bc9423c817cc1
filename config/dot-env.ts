import { join, resolve } from 'node:path';
import { parse } from 'dotenv';
import { closest, distance } from 'fastest-levenshtein';
import { BadInput } from '../schemas/errors.js';
import { statAt } from '../system/files.js';
import { homeFolder } from '../system/paths.js';
import { oneLine } from '../system/text.js';
import { readUserText } from './user-file.js';

// None of them is the model's base URL: a repo's `.env` must not send the user's key elsewhere.
const KNOWN = [
  'CHT_CORE_PATH',
  'LLM_PROVIDER',
  'LLM_MODEL',
  'ANTHROPIC_API_KEY',
  'MCP_SERVER_URL',
  'DEEPWIKI_MCP_URL',
];
const PLACEHOLDER =
  /^(<.*>|(sk-ant-)?(your[-_ ].*|x{3,}|\.{3}|…)|(change|replace)[-_]?me|\/?path\/to\/.*)$/i;

const PROVIDERS = new Map<string, 'api' | 'claude'>([
  ['anthropic', 'api'],
  ['claude-api', 'api'],
  ['claude-cli', 'claude'],
  ['claude-code-cli', 'claude'],
]);
const DEFAULT_API_MODEL = 'claude-opus-4-6';

export interface EnvSettings {
  target_repo?: string;
  agent?: 'api' | 'claude';
  model?: string;
}

/** Undefined also for an empty value, and for a placeholder copied from an example file. */
export function valueIn(env: NodeJS.ProcessEnv, key: string): string | undefined {
  const value = env[key]?.trim();
  return value && !PLACEHOLDER.test(value) ? value : undefined;
}

function agentFor(provider: string): EnvSettings['agent'] {
  return PROVIDERS.get(provider.toLowerCase().replace(/[_ ]/g, '-'));
}

function pathFrom(folder: string, path: string): string {
  const expanded = path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homeFolder());
  return resolve(folder, expanded);
}

async function readAllKeys(folder: string): Promise<Record<string, string>> {
  const path = join(folder, '.env');
  // A Python virtual environment may be named `.env`.
  if (!(await statAt(path))?.isFile()) return {};

  const entries = Object.entries(parse(await readUserText(path)));
  return Object.fromEntries(entries.map(([key, value]) => [key.toUpperCase(), value]));
}

/** Other programs keep their keys in the same file, so only a near miss is worth a warning. */
export async function typosInDotEnv(folder: string): Promise<string[]> {
  return Object.keys(await readAllKeys(folder)).flatMap((key) => {
    const nearest = closest(key, KNOWN);
    if (key === nearest || distance(key, nearest) > 2) return [];
    return `.env: ${oneLine(key)} is not a known key (the nearest is ${nearest})`;
  });
}

/** The keys of the folder's `.env` that cih knows. None if there is no such file. */
export async function readDotEnv(folder: string): Promise<Record<string, string>> {
  const all = await readAllKeys(folder);
  const known: Record<string, string> = {};
  for (const key of KNOWN) {
    const value = valueIn(all, key);
    if (value) known[key] = key === 'CHT_CORE_PATH' ? pathFrom(folder, value) : value;
  }
  return known;
}

/** Adds those keys to an environment, except where it has a value of its own, and returns them. */
export async function loadDotEnv(
  folder: string,
  env = process.env,
): Promise<Record<string, string>> {
  const file = await readDotEnv(folder);
  // Given a key, the Claude CLI would bill it instead of using the login.
  const provider = valueIn(env, 'LLM_PROVIDER') ?? file.LLM_PROVIDER ?? '';
  if (agentFor(provider) === 'claude') delete file.ANTHROPIC_API_KEY;

  for (const [key, value] of Object.entries(file)) {
    if (!valueIn(env, key)) env[key] = value;
  }
  return file;
}

export function repoFromEnv(env: NodeJS.ProcessEnv): string | undefined {
  const repo = valueIn(env, 'CHT_CORE_PATH');
  return repo && pathFrom('.', repo);
}

/** The model belongs to the agent, so a caller that overrides the agent drops both. */
export function settingsFromEnv(env: NodeJS.ProcessEnv): EnvSettings {
  const repo = repoFromEnv(env);
  const settings = repo ? { target_repo: repo } : {};
  const provider = valueIn(env, 'LLM_PROVIDER');
  if (!provider) return settings;
  const agent = agentFor(provider);
  if (!agent) {
    throw new BadInput(
      `LLM_PROVIDER must be anthropic or claude-cli, got "${oneLine(provider, 40)}"; choose any other agent with --agent`,
    );
  }

  const model = valueIn(env, 'LLM_MODEL')?.replace(/^anthropic\//, '') ?? DEFAULT_API_MODEL;
  return { ...settings, agent, ...(agent === 'api' && { model: `anthropic/${model}` }) };
}

import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { forbiddenAmong, isLifting } from '../rules/gate/forbidden.js';
import { matcher } from '../rules/gate/paths.js';
import { ImproveConfig } from '../schemas/improve/config.js';
import { isWithin, realPath } from '../system/paths.js';
import type { Layer } from './layers.js';

/** The folder that a run works on, and the top of its checkout. */
export interface Checkout {
  folder: string;
  root: string;
}

/** Why a repo's file may not hold this value, or null if it may. */
type Rule = (value: unknown, checkout: Checkout) => string | null;
type Key = keyof ImproveConfig;

/** A repo's file may set these to anything. Their commands run in the sandbox, as its tests do. */
const HARMLESS: Key[] = [
  'mode',
  'iterations',
  'max_iterations',
  'max_pending',
  'continuous',
  'report',
  'budget_cap',
  'max_duration',
  'focus_areas',
  'brief',
  'audit_scope',
  'issue_label',
  'value_threshold',
  'convergence_dry_streak',
  'max_teams_per_iteration',
  'max_parallel_agents',
  'planning',
  'gate_trials',
  'plan_review_retries',
  'exec_review_retries',
  'integration_retries',
  'per_team_attempt_cap',
  'cooldown_iterations',
  'opportunity_max_attempts',
  'effort',
  'role_efforts',
  'agent_timeout',
  'agent_idle_timeout',
  'test_timeout',
  'max_parallel_suites',
  'tdd_adapter',
  'test_command',
  'suites',
  'skip_suites',
  'setup_command',
  'check_command',
  'bench_command',
];

const MOST_USD: number = ImproveConfig.properties.budget_usd.default;
/** The default cap on unpriced calls is never below this. */
const MOST_UNPRICED_CALLS = 200;
/** That cap in a run of the default size. */
const USUAL_UNPRICED_CALLS = 850;
const isCredentials = matcher(['**/{.env,.env.*,.envrc,.npmrc,.pypirc,.netrc,secrets}'], true);

function whyNotCopied(entry: string, { folder, root }: Checkout): string | null {
  // cih makes the copy outside the sandbox, and follows a link.
  const paths = [folder, root].map((from) => realPath(join(from, entry)));
  if (paths.some((path) => !isWithin(path, root) || isWithin(path, join(root, '.git')))) {
    return `${entry} leads out of the repo's files`;
  }
  const inside = (cwd: string): string[] =>
    globSync('**', { cwd, dot: true, absolute: true, followSymbolicLinks: false });
  const names = [...paths, ...paths.flatMap(inside)].map((path) => path.slice(root.length + 1));
  const isSecret = names.some(isCredentials) || forbiddenAmong(names, [], '').length > 0;
  return isSecret ? `${entry} may hold secrets, which agents would get` : null;
}

function always(why: string, keys: Key[]): Partial<Record<Key, Rule>> {
  return Object.fromEntries(keys.map((key) => [key, () => why]));
}

const RULES: Partial<Record<Key, Rule>> = {
  ...Object.fromEntries(HARMLESS.map((key) => [key, () => null])),
  sandbox: (mode) => (mode === 'require' ? null : 'only "require" cannot loosen the sandbox'),
  budget_usd: (usd) => (Number(usd) <= MOST_USD ? null : `it is above the default of ${MOST_USD}`),
  max_unpriced_calls: (calls) =>
    calls !== null && Number(calls) <= MOST_UNPRICED_CALLS
      ? null
      : `more than ${MOST_UNPRICED_CALLS} would raise the budget`,
  forbidden_paths: (patterns) =>
    (patterns as string[]).some(isLifting) ? 'a "!" pattern would lift a protection' : null,
  issues: (issues) =>
    (issues as string[]).every((issue) => /^#?\d+$/.test(issue.trim()))
      ? null
      : "your login could read another repo's private issues for it; give only numbers here",
  sign_off: (on) => (on ? 'it signs for a person' : null),
  copy_files: (entries, checkout) =>
    (entries as string[]).map((entry) => whyNotCopied(entry, checkout)).find(Boolean) ?? null,
  ...always('it signs for a person', ['commit_author']),
  ...always('it decides what counts against the budget', ['model_prices']),
  ...always('it starts a program with your keys', ['agent_command', 'acp_command']),
  ...always('it chooses where prompts go', ['agent', 'model', 'role_agents']),
  ...always('it names a folder of this machine', ['continue_from', 'memory_dir', 'recording']),
};

/** Why a repo's `cih.yaml` may not hold this setting, or null. A key with no rule is refused. */
export function whyNotInRepo(key: string, value: unknown, checkout: Checkout): string | null {
  const rule = RULES[key as Key];
  return rule ? rule(value, checkout) : 'a repo may not choose it';
}

/** The default cap on unpriced calls grows with the size of a run, but not with one that a repo asks for. */
export function unpricedCapFor({ source, settings }: Layer): Layer[] {
  const { max_iterations, max_teams_per_iteration } = ImproveConfig.properties;
  const isLarger =
    Number(settings.max_iterations ?? settings.iterations) > max_iterations.default ||
    Number(settings.max_teams_per_iteration) > max_teams_per_iteration.default;
  return isLarger ? [{ source, settings: { max_unpriced_calls: USUAL_UNPRICED_CALLS } }] : [];
}

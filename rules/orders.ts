import type { Wait } from '../schemas/events.js';
import type { Ledger } from '../schemas/improve/ledger.js';
import { jobOf } from '../schemas/job-of.js';
import { JobLimits } from '../schemas/jobs.js';
import type { ImproveOrder, Order } from '../schemas/orders.js';
import type { EngineState } from '../schemas/run-state.js';

const LONGEST_TEXT = 8000;
const MOST_DIRECTIVES = 30;

const isText = (value: unknown): boolean =>
  typeof value === 'string' && value.trim() !== '' && value.length <= LONGEST_TEXT;

/** Any client can send an order, and ajv is too heavy to load into every workflow. */
function fitsLimit(key: keyof JobLimits, value: unknown): boolean {
  const { type, minimum = 0 } = JobLimits.properties[key];
  const types: string[] = [type].flat();
  // A null `iterations` means that the run is not fixed-N, and a run cannot change its mode.
  if (value === null) return types.includes('null') && key !== 'iterations';
  if (types.includes('string')) return isText(value);
  if (types.includes('integer') && !Number.isInteger(value)) return false;
  return typeof value === 'number' && value >= minimum;
}

function whyBadLimits(limits: Partial<JobLimits>, { run: { config } }: EngineState): string | null {
  const current: Partial<JobLimits> = config;
  for (const [key, value] of Object.entries(limits ?? {})) {
    if (!Object.hasOwn(JobLimits.properties, key))
      return `${key} is not a limit that can be changed`;
    if (!(key in config)) return `${key} is not a limit of the ${jobOf(config)} job`;
    if (!fitsLimit(key as keyof JobLimits, value)) return `${key} cannot be ${value}`;
    if (key === 'iterations' && current.iterations === null) {
      return 'iterations applies only to a fixed-N run';
    }
  }
  return Object.keys(limits ?? {}).length === 0 ? 'no limit was given' : null;
}

/** Why a decision is not about what waits for one, or null if it is. */
function whyStale(hash: string, wait: Wait | null): string | null {
  if (!wait?.hash) return 'nothing waits for approval';
  if (hash === wait.hash) return null;
  return `that decision is stale: it names ${hash}, and what waits now is ${wait.hash}; see it with cih status`;
}

/** What the orders of the main job can name. */
export interface OrderTargets {
  runningTeams: string[];
  ledger: Ledger;
}

function whyBadTarget(order: ImproveOrder, { runningTeams, ledger }: OrderTargets): string | null {
  switch (order.type) {
    case 'focus':
      return Array.isArray(order.areas) && order.areas.length <= 30 && order.areas.every(isText)
        ? null
        : 'the focus is a list of at most 30 texts';
    case 'cancel_team':
      return runningTeams.includes(order.team)
        ? null
        : `no team ${order.team} is running; these are: ${runningTeams.join(', ') || 'none'}`;
    case 'drop':
      return Object.hasOwn(ledger, order.fp)
        ? null
        : `no opportunity ${order.fp} is waiting for a team`;
  }
}

/** Why the run cannot follow an order, or null if it can. */
export function whyRefused(
  order: Order,
  state: EngineState,
  targets: OrderTargets | null,
): string | null {
  switch (order?.type) {
    case 'pause':
    case 'resume':
      return null;
    case 'stop':
      return ['now', 'after_iteration'].includes(order.when)
        ? null
        : 'a stop is either now or after_iteration';
    case 'steer':
      if (!isText(order.text)) return `a directive is text of 1 to ${LONGEST_TEXT} characters`;
      return state.directives.length < MOST_DIRECTIVES
        ? null
        : `${MOST_DIRECTIVES} directives are in force already; withdraw one first`;
    case 'withdraw':
      return state.directives.some(({ number }) => number === order.directive)
        ? null
        : `no directive ${order.directive} is in force`;
    case 'limits':
      return whyBadLimits(order.limits, state);
    case 'approve':
      return whyStale(order.hash, state.wait);
    case 'reject':
      if (!isText(order.feedback)) return `feedback is text of 1 to ${LONGEST_TEXT} characters`;
      return whyStale(order.hash, state.wait);
    case 'focus':
    case 'cancel_team':
    case 'drop':
      return targets
        ? whyBadTarget(order, targets)
        : `the ${jobOf(state.run.config)} job has no audit, teams or opportunities`;
    default:
      return 'that is not an order that a run knows';
  }
}

import { isDeepStrictEqual } from 'node:util';
import { flagFor } from '../schemas/coerce.js';
import { BadInput } from '../schemas/errors.js';
import type { StoppedReason } from '../schemas/events.js';
import { jobOf } from '../schemas/job-of.js';
import { JOBS, type JobConfig, JobLimits } from '../schemas/jobs.js';
import type { Order } from '../schemas/orders.js';
import type { RunView } from '../schemas/view.js';
import { clientJob } from './jobs.js';
import type { GivenSettings } from './options.js';

type Limit = keyof JobLimits;
const LIMITS = Object.keys(JobLimits.properties) as Limit[];

/** The limits that can have been the cause of each end. */
const CAUSES: Partial<Record<StoppedReason, Limit[]>> = {
  completed: ['iterations'],
  max_iterations: ['max_iterations'],
  max_pending: ['max_pending'],
  budget_exhausted: [
    'budget_usd',
    'budget_cap',
    'max_duration',
    'max_unpriced_calls',
    'coder_budget_usd',
  ],
  converged: ['plateau_iterations'],
};

export function isLimit(key: string): key is Limit {
  return (LIMITS as string[]).includes(key);
}

/** The run's config under the limits that were given now. */
export function withLimits(config: JobConfig, given: GivenSettings): GivenSettings {
  const limits = Object.fromEntries(Object.entries(given).filter(([key]) => isLimit(key)));
  const foreign = Object.keys(limits).find(
    (key) => !(key in JOBS[jobOf(config)].config.properties),
  );
  if (foreign) throw new BadInput(`${flagFor(foreign)} is not a limit of the ${jobOf(config)} job`);

  const current: Partial<JobLimits> = config;
  const more =
    Number(limits.iterations) > Number(current.max_iterations) &&
    limits.iterations !== current.iterations;
  return { ...current, ...(more && { max_iterations: limits.iterations }), ...limits };
}

export function limitOrders(current: Partial<JobLimits>, next: Partial<JobLimits>): Order[] {
  const changed = LIMITS.filter((key) => (next[key] ?? null) !== (current[key] ?? null));
  if (changed.length === 0) return [];
  return [{ type: 'limits', limits: Object.fromEntries(changed.map((key) => [key, next[key]])) }];
}

/** Whether a limit of the kind that ended the run is higher in `next`. */
export function isRaised(view: RunView, next: Partial<JobLimits>): boolean {
  const config: Partial<JobLimits> = view.config;
  const causes = (view.stopped_reason && CAUSES[view.stopped_reason]) ?? [];
  return causes.some((key) => {
    const [before, now] = [config[key] ?? null, next[key] ?? null];
    if (key === 'max_unpriced_calls' && before === null) return now !== null;
    return before !== null && (now === null || now > before);
  });
}

/** Refuses settings that the run has neither now nor was started with. */
export function assertNoConflict(
  view: Pick<RunView, 'run_id' | 'config'>,
  launched: JobConfig,
  given: GivenSettings,
): void {
  const [now, first]: Record<string, unknown>[] = [view.config, launched];
  const conflicts = Object.keys(given).filter(
    (key) => ![now?.[key], first?.[key]].some((had) => isDeepStrictEqual(had ?? null, given[key])),
  );
  if (conflicts.length === 0) return;

  const withoutFlag = clientJob(jobOf(launched)).conflicts ?? {};
  const differences = conflicts.map(
    (key) =>
      withoutFlag[key] ??
      `${key} (${flagFor(key)}) is ${JSON.stringify(now?.[key])} there, not ${JSON.stringify(given[key])}`,
  );
  const advice = conflicts.some((key) => key in withoutFlag)
    ? 'cih resume goes on with it as it was'
    : 'drop that to go on with it';
  const wayOut = conflicts.every(isLimit)
    ? `change the limits of a live run with cih ${conflicts.includes('compile_command') ? 'resume' : 'budget'}`
    : `${advice}, or start a new run with another --state-dir`;
  throw new BadInput(
    `${view.run_id} has a conflicting config: ${differences.join('; ')}; ${wayOut}`,
  );
}

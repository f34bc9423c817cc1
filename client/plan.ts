import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkPlaces } from '../activities/run/open.js';
import { resolveJobConfig } from '../config/settings.js';
import { BadInput } from '../schemas/errors.js';
import type { JobConfig } from '../schemas/job.js';
import type { Order } from '../schemas/orders.js';
import { jobOf } from '../schemas/project.js';
import type { RunView } from '../schemas/view.js';
import { type Identity, readFinalState, readIdentity } from '../state/identity.js';
import { readView } from '../state/journal.js';
import { keptLimits } from '../state/kept-orders.js';
import { lockHolder } from '../state/lock.js';
import { statePaths } from '../state/paths.js';
import { readScoped } from '../state/scoped.js';
import { fullDisk } from '../state/stall.js';
import { assertStateDirWritable } from '../system/writable.js';
import { chooseStateDir } from './choose-state-dir.js';
import type { DriveOptions } from './drive-run.js';
import type { HostOptions } from './host.js';
import { loadKeys } from './keys.js';
import { checkAgentsHere } from './preflight.js';
import { assertNoConflict, isLimit, isRaised, limitOrders, withLimits } from './resume-limits.js';
import { currentRepo, isExported, isOwned, requireIdentity } from './runs.js';

const NEVER_IN_CONFLICT = ['state_dir', 'report', 'env_file', 'ticket_file'];

/** The settings that the user gave, normalized, and no defaults. */
export type GivenSettings = Record<string, unknown>;

export type PlanOptions = HostOptions & Pick<DriveOptions, 'worker'>;

export type Intent = Pick<DriveOptions, 'reopen' | 'orders' | 'inConfig'> & {
  /** The run stood paused before this command, and the command does not lift that. */
  leftPaused?: boolean;
};

/** What a request comes to, given what its state folder holds. */
export interface RunPlan {
  config: JobConfig;
  intent: Intent;
  /** Set if the run has ended, and the request does not take it up again. */
  ended: RunView | null;
}

/** Plans to start the run that these settings describe, or to go on with their state folder's. */
export async function planRun(given: GivenSettings, options: PlanOptions): Promise<RunPlan> {
  const stateDir = await chooseStateDir(given, options.say);
  const identity = await readIdentity(stateDir);
  if (identity) assertSameJob(identity, given);
  const view = identity && (await viewOf(stateDir, options));

  if (identity && !view && (await isOwned(stateDir)))
    assertNoConflict(identity, identity.config, given);

  if (identity && view && !(await takesNewSettings(stateDir, view, given))) {
    const { config, intent } = await goOn(stateDir, identity, view, given);
    return planOf(config, intent, view);
  }

  // The research stands, so what it is about must stay the same.
  if (view?.job === 'ticket' && view.research) {
    const { ticket, target_repo } = given;
    assertNoConflict(view, view.config, { ticket, target_repo });
  }
  const { config, intent } = await startNew(stateDir, identity, given, options);
  return planOf(config, intent, view);
}

/** True of a run that failed in set-up, and of finished research that is now to be carried out. */
async function takesNewSettings(
  stateDir: string,
  view: RunView,
  given: GivenSettings,
): Promise<boolean> {
  if (view.finished_at === null) return false;
  if (view.job === 'ticket' && view.config.until === 'research' && view.research)
    return given.until === 'applied';
  return (await readFinalState(stateDir))?.state.prepared === false;
}

/** Plans to carry a run on from whatever holds it: a pause, a stop, a failure or a limit. */
export async function planResume(
  stateDir: string,
  given: GivenSettings,
  options: HostOptions = {},
): Promise<RunPlan> {
  const identity = await requireIdentity(stateDir);
  await untilStopReturned(stateDir, options);
  const kept = await keptLimits(stateDir);
  const limits = { ...kept.limits, ...given };
  const view = await readView(stateDir);
  const current = view?.config ?? identity.config;
  const config = resolveJobConfig({ ...withLimits(current, limits), state_dir: stateDir });

  const cutShort = view?.stopping || ['stopped', 'failed'].includes(view?.stopped_reason ?? '');
  // Such a run ends again at once, and its last steps write the branch.
  const unpublished = view?.job === 'improve' && view.finished_at && view.private_reason;
  const reopen = view !== null && (cutShort || Boolean(unpublished) || isRaised(view, config));
  const lift: Order[] = view?.wait && !view.wait.hash ? [{ type: 'resume' }] : [];
  const orders = [...limitOrders(current, config), ...lift];
  return planOf(config, { reopen, orders, inConfig: kept.ids }, view);
}

/** A stop that was given first may not have reached the run yet. */
async function untilStopReturned(stateDir: string, options: HostOptions): Promise<void> {
  const isStopping = () => lockHolder(statePaths(stateDir).stopCommand);
  if (await isStopping()) options.say?.('Waiting for cih stop to finish; the run then goes on.');
  while (await isStopping()) await sleep(100, null, options);
}

async function planOf(config: JobConfig, intent: Intent, view: RunView | null): Promise<RunPlan> {
  const stays = !intent.reopen && (await isExported(config.state_dir, view));
  return { config, intent, ended: stays ? view : null };
}

function assertSameJob({ run_id, config }: Identity, given: GivenSettings): void {
  if (jobOf(config) === (given.job ?? 'improve')) return;
  throw new BadInput(
    `${config.state_dir} holds ${run_id}, of the ${jobOf(config)} job; go on with that by cih resume, or choose another --state-dir`,
  );
}

/** A finished run whose journal was deleted still has its history. */
async function viewOf(stateDir: string, options: PlanOptions): Promise<RunView | null> {
  const view = await readView(stateDir);
  if (view || !(await readFinalState(stateDir))) return view;
  return (await import('./history.js')).rebuild(stateDir, options);
}

/** The config that `cih write-run-json` left in the folder. Another tool's run is left alone. */
async function scopedConfig(stateDir: string): Promise<GivenSettings> {
  if (!existsSync(statePaths(stateDir).run)) return {};
  const scoped = await readScoped(stateDir);
  if (scoped) return scoped.settings;
  throw new BadInput(
    `${stateDir} holds a run without its Temporal history; take its ledger into a new state folder with --continue-from`,
  );
}

async function startNew(
  stateDir: string,
  identity: Identity | null,
  given: GivenSettings,
  options: PlanOptions,
) {
  assertStateDirWritable(stateDir);
  const kept = await keptLimits(stateDir);
  // A number of iterations belongs to the mode that it was given for.
  const { iterations: _, ...anyModeLimits } = kept.limits;
  const earlier = identity
    ? given.mode || given.job
      ? anyModeLimits
      : withLimits(identity.config, kept.limits)
    : await scopedConfig(stateDir);
  const config = resolveJobConfig({
    target_repo: currentRepo(),
    ...earlier,
    ...given,
    state_dir: stateDir,
  });
  await loadKeys(config);
  await checkPlaces(config);
  // The check needs room too, and nothing starts on a full disk.
  if (options.worker !== false && !(await fullDisk(stateDir))) await checkAgentsHere(config);

  const intent: Intent = { reopen: true, inConfig: kept.ids };
  return { config, intent };
}

async function goOn(stateDir: string, identity: Identity, view: RunView, given: GivenSettings) {
  const live = view.finished_at === null && (await isOwned(stateDir));
  const fixed = Object.entries(given).filter(
    ([key]) => !NEVER_IN_CONFLICT.includes(key) && (live || !isLimit(key)),
  );
  assertNoConflict(view, identity.config, Object.fromEntries(fixed));

  const config = resolveJobConfig({
    ...withLimits(view.config, live ? {} : given),
    state_dir: stateDir,
  });
  const paused = view.wait?.reason === 'paused';
  const obstructed =
    view.wait !== null && !paused && !view.wait.hash && view.wait.reason !== 'usage_limit';
  const intent: Intent = {
    reopen: isRaised(view, config),
    orders: [
      ...limitOrders(view.config, config),
      ...(obstructed ? [{ type: 'resume' as const }] : []),
    ],
    leftPaused: paused,
  };
  return { config, intent };
}

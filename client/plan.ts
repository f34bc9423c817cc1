import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkGroups } from '../activities/agents/check.js';
import { jobFor } from '../activities/jobs.js';
import { checkPlaces } from '../activities/run/open.js';
import { resolveJobConfig } from '../config/settings.js';
import { BadInput } from '../schemas/errors.js';
import { jobOf } from '../schemas/job-of.js';
import type { JobConfig } from '../schemas/jobs.js';
import type { Order } from '../schemas/orders.js';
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
import { noteEditedFiles, withConfigFiles } from './config-files.js';
import { clientJob } from './jobs.js';
import type { DriveOptions, GivenSettings, HostOptions } from './options.js';
import { assertNoConflict, isLimit, isRaised, limitOrders, withLimits } from './resume-limits.js';
import { currentRepo, isExported, isOwned, requireIdentity } from './runs.js';
import { withScratchState } from './scratch.js';

const NEVER_IN_CONFLICT = ['state_dir', 'report', 'env_file', 'ticket_file'];

export type PlanOptions = HostOptions & Pick<DriveOptions, 'worker'>;

/** What to do with a run that exists already. */
interface Intent {
  /** Restarts a run that has ended, under the plan's config. */
  reopen?: boolean;
  /** Sent to a run that is in progress. */
  orders?: Order[];
  /** The ids of the kept orders that the plan's config includes, so that they need not be sent. */
  inConfig?: string[];
  /** The run was paused before this command, and the command does not resume it. */
  leftPaused?: boolean;
}

/** What a request amounts to, given what its state folder holds. */
export interface RunPlan {
  config: JobConfig;
  intent: Intent;
  /** Set if a detached process makes this plan by `cih resume` with these limits, not `cih run`. */
  resumeLimits?: GivenSettings;
  /** Set if the run has ended, and the request does not reopen it. */
  ended: RunView | null;
}

/** Plans to start the run that these settings describe, or to continue their state folder's. */
export async function planRun(given: GivenSettings, options: PlanOptions): Promise<RunPlan> {
  const stateDir = await chooseStateDir(given, options.say);
  const identity = await readIdentity(stateDir);
  if (identity) assertSameJob(identity, given);
  const view = identity && (await viewOf(stateDir, options));

  if (identity && !view && (await isOwned(stateDir)))
    assertNoConflict(identity, identity.config, given);

  if (identity && view && !(await takesNewSettings(stateDir, view, given))) {
    noteEditedFiles(identity.config, stateDir, options.say);
    return continueRun(stateDir, identity, view, given);
  }

  if (view) {
    const keys = clientJob(view.job).fixedKeys?.(view) ?? [];
    assertNoConflict(view, view.config, Object.fromEntries(keys.map((key) => [key, given[key]])));
  }
  return startNew(stateDir, identity, given, options);
}

/** True of a finished run that failed in set-up, or that is now to go on to its next stage. */
async function takesNewSettings(
  stateDir: string,
  view: RunView,
  given: GivenSettings,
): Promise<boolean> {
  if (view.finished_at === null) return false;
  if (clientJob(view.job).hasNextStage?.(view, given)) return true;
  return (await readFinalState(stateDir))?.state.prepared === false;
}

/** Plans to resume a run after a pause, a stop, a failure or a limit. */
export async function planResume(
  stateDir: string,
  given: GivenSettings,
  options: HostOptions = {},
): Promise<RunPlan> {
  if (given.compile_command === null) throw new BadInput('compile_command must be a command');
  const identity = await requireIdentity(stateDir);
  await waitForStopCommand(stateDir, options);
  const kept = await keptLimits(stateDir);
  const limits = { ...kept.limits, ...given };
  const view = await readView(stateDir);
  const current = view?.config ?? identity.config;
  const config = resolveJobConfig({ ...withLimits(current, limits), state_dir: stateDir });

  // A review since the run's end may have made room for more changes.
  const mayGoOn = ['stopped', 'failed', 'max_pending'].includes(view?.stopped_reason ?? '');
  const cutShort = view?.stopping || mayGoOn;
  // Such a run ends again at once, and its last steps publish the result.
  const unpublished = view?.finished_at && clientJob(view.job).isUnpublished?.(view);
  const reopen = view !== null && (cutShort || Boolean(unpublished) || isRaised(view, config));
  const resume: Order[] = view?.wait && !view.wait.hash ? [{ type: 'resume' }] : [];
  const orders = [...limitOrders(current, config), ...resume];
  const plan = await planOf(config, { reopen, orders, inConfig: kept.ids }, view);
  return { ...plan, resumeLimits: given };
}

/** A stop that was given first may not have reached the run yet. */
async function waitForStopCommand(stateDir: string, options: HostOptions): Promise<void> {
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
): Promise<RunPlan> {
  assertStateDirWritable(stateDir);
  const kept = await keptLimits(stateDir);
  // A number of iterations belongs to the mode that it was given for.
  const { iterations: _, ...anyModeLimits } = kept.limits;
  const earlier = identity
    ? given.mode || given.job
      ? anyModeLimits
      : withLimits(identity.config, kept.limits)
    : await scopedConfig(stateDir);
  if (identity && 'target_repo' in earlier) noteEditedFiles(identity.config, stateDir, options.say);
  const settings = await withConfigFiles({ ...earlier, ...given }, options.say);
  const config = resolveJobConfig({ target_repo: currentRepo(), ...settings, state_dir: stateDir });
  await clientJob(jobOf(config)).loadKeys?.(config);
  await checkPlaces(config);
  // The check needs space too, and nothing starts on a full disk.
  if (options.worker !== false && !(await fullDisk(stateDir))) {
    const groups = jobFor(config).agentGroups(config);
    await withScratchState('check', (_, scope) => checkGroups(groups, config, scope));
  }

  return { config, intent: { reopen: true, inConfig: kept.ids }, ended: null };
}

async function continueRun(
  stateDir: string,
  identity: Identity,
  view: RunView,
  given: GivenSettings,
): Promise<RunPlan> {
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
  const blocked =
    view.wait !== null && !paused && !view.wait.hash && view.wait.reason !== 'usage_limit';
  const resume: Order[] = blocked ? [{ type: 'resume' }] : [];
  const orders = [...limitOrders(view.config, config), ...resume];
  return planOf(config, { reopen: isRaised(view, config), orders, leftPaused: paused }, view);
}

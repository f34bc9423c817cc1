import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { messageOf, onError, Refusal } from '../schemas/errors.js';
import type { Wait } from '../schemas/events.js';
import { jobOf } from '../schemas/job-of.js';
import type { JobConfig } from '../schemas/jobs.js';
import type { RunView } from '../schemas/view.js';
import type { Identity } from '../state/identity.js';
import { fullDisk, storeStall } from '../state/stall.js';
import { markdownText } from '../system/text.js';
import { checkStall, type Health } from './check-stall.js';
import { HostGone, RunEnded, Stalled, Unreachable } from './errors.js';
import { isIdle, type JournalFollower } from './follow.js';
import type { Host } from './host.js';
import { clientJob } from './jobs.js';
import type { DriveOptions } from './options.js';
import { deliver, deliverKept, stamp } from './orders.js';
import type { RunPlan } from './plan.js';
import { isRaised } from './resume-limits.js';
import { withRetry, workflowStatus } from './retry.js';
import { isExported } from './runs.js';
import type { StallWatch } from './stall-watch.js';

const POLL_MS = 100;
const POLLS_PER_CHECK = 20;

/** Starts or resumes a run's workflow on a host, and follows it. */
export class RunDriver {
  private readonly config: JobConfig;
  private readonly inConfig: string[] | undefined;
  private readonly unsent;
  private reopen: boolean;
  /** The `finished_at` of the run that this driver has reopened. */
  private reopenedFrom: string | null = null;
  /** Set while an activity fails for lack of space. A quota causes that even if the disk is not full. */
  private diskFailure: Wait | null = null;

  constructor(
    { config, intent }: RunPlan,
    private readonly identity: Identity,
    private readonly follower: JournalFollower,
    private readonly watch: StallWatch,
    private readonly options: DriveOptions,
  ) {
    this.config = config;
    this.inConfig = intent.inConfig;
    this.unsent = (intent.orders ?? []).map((order) => stamp(order, options.source ?? 'client'));
    this.reopen = intent.reopen ?? false;
  }

  async drive(host: Host): Promise<RunView> {
    const { say, worker } = this.options;
    if (!host.owner) say?.('Another process is running this; attaching to it.');
    if (host.uiUrl) say?.(`Temporal Web UI: ${host.uiUrl}`);
    if (host.owner) await this.dropStaleStart(host);
    const runsWorker = host.owner && (worker !== false || !this.identity.cluster);
    const activate = runsWorker ? await host.startStandbyWorker() : null;

    // Orders come first, so that no call starts under a limit that has just been lowered.
    await this.begin(host);
    activate?.();
    return this.follow(host);
  }

  /** A start that was cut off before it recorded anything must not override the config given now. */
  private async dropStaleStart(host: Host): Promise<void> {
    if (isDeepStrictEqual(this.config, this.identity.config) || (await this.follower.poll()))
      return;
    if ((await workflowStatus(host, this.identity)) !== 'RUNNING') return;
    const handle = host.client.workflow.getHandle(this.identity.workflow_id);
    await withRetry(host, 6, () => handle.terminate('started again with another config'));
  }

  private async begin(host: Host): Promise<void> {
    let view = await this.follower.poll();
    let running = (await workflowStatus(host, this.identity)) === 'RUNNING';
    if (running) await this.waitForRetry(host);
    else await storeStall(host.stateDir, null);
    const ordersCameLate = !(running ? await this.sendOrders(host) : this.unsent.length === 0);

    // A run that is in its last steps has to finish them before it can be reopened.
    if (running && (ordersCameLate || (this.reopen && (view?.finished_at || view?.stopping)))) {
      view = await this.follow(host, 'until closed');
      running = (await workflowStatus(host, this.identity)) === 'RUNNING';
    } else if (!running) {
      view = await this.follower.poll();
    }

    const reopen =
      view?.finished_at && (this.reopen || (ordersCameLate && isRaised(view, this.config)));
    if (!running && (!view || reopen)) await this.start(host, view);
    this.reopen = false;
    if (running || reopen) await this.sendKeptOrders(host);
  }

  /** Gives this process's worker time to retry a failure from before it started. */
  private async waitForRetry(host: Host): Promise<void> {
    if ((await this.checkHealth(host)) !== 'retrying') return;
    this.options.say?.('The run was failing; waiting to see whether it can go on now.');
    while ((await this.checkHealth(host)) === 'retrying') await sleep(POLL_MS, null, this.options);
  }

  /** Throws `Stalled` if the run keeps failing for another cause than the disk. */
  private async checkHealth(host: Host): Promise<Health['kind']> {
    const health = await checkStall(host, this.identity);
    const wait = health.kind === 'stalled' ? health.wait : null;
    if (wait && wait.reason !== 'disk') throw new Stalled(wait);
    this.diskFailure = wait;
    return health.kind;
  }

  /** Resumes a run that waits for disk space, when a retry is due. Throws `Stalled` on giving up. */
  private async checkDisk(host: Host, view: RunView | null): Promise<void> {
    const full = (await fullDisk(host.stateDir)) ?? this.diskFailure;
    const wait = full ?? view?.wait;
    if (wait?.reason !== 'disk') return;

    const action = await this.watch.onDisk(full ? 'full' : 'waiting', wait);
    if (action === 'leave') throw new Stalled(wait);
    if (action !== 'resume' || !host.owner) return;
    this.unsent.push(stamp({ type: 'resume' }, 'cih'));
    await this.sendOrders(host);
  }

  private async start(host: Host, view: RunView | null): Promise<void> {
    const { client, cluster } = host;
    const job = jobOf(this.config);
    this.reopenedFrom = view?.finished_at ?? null;
    this.unsent.length = 0;

    await withRetry(host, 6, () =>
      client.workflow
        .start(job, {
          workflowId: this.identity.workflow_id,
          taskQueue: cluster.taskQueue,
          workflowTaskTimeout: '5s',
          staticSummary: markdownText(clientJob(job).title(this.config), 160),
          args: [this.config],
        })
        .catch(onError(WorkflowExecutionAlreadyStartedError, null)),
    );
  }

  /** False if the run was already ending. */
  private async sendOrders(host: Host): Promise<boolean> {
    for (let sent = this.unsent[0]; sent; sent = this.unsent[0]) {
      const outcome = await deliver(host, this.identity, sent).catch(onError(RunEnded, null));
      if (outcome === null) return false;
      this.unsent.shift();
    }
    return true;
  }

  private sendKeptOrders(host: Host): Promise<void> {
    return deliverKept(host, this.identity, { ...this.options, inConfig: this.inConfig });
  }

  private async follow(host: Host, until?: 'until closed'): Promise<RunView> {
    const { leaveOn, signal } = this.options;
    const leaves = (view: RunView): boolean =>
      !view.stopping &&
      isIdle(view) &&
      Boolean(view.wait && view.wait.reason !== 'disk' && leaveOn?.(view.wait));

    for (let polls = 1, ended = false; ; polls++) {
      let view = await this.currentView();
      if (view && !this.reopen) this.options.onReady?.();
      // Another command has reopened the run first.
      if (until && ended && view && !view.finished_at) return view;
      ended ||= Boolean(view?.finished_at);
      if (view && (await isExported(this.config.state_dir, view))) {
        // The owner stays until Temporal too has the run as closed.
        if (!(host.owner || until) || !(await this.isRunning(host))) return view;
      } else if (view && leaves(view)) {
        return view;
      } else if (!(await host.alive())) {
        throw new HostGone();
      } else if (polls % (view ? POLLS_PER_CHECK : 5) === 0) {
        if (!(await this.isRunning(host))) return this.afterClose(host);
        await this.checkHealth(host);
        // An order may have been kept just as the run was reopened.
        if (view && !view.finished_at) await this.sendKeptOrders(host);
        // These calls can take seconds, and a stale view could resume a run that was paused since.
        view = await this.currentView();
      }
      await this.checkDisk(host, view);
      await sleep(POLL_MS, null, { signal });
    }
  }

  /** Null while the journal still shows the end that the run is being reopened from. */
  private async currentView(): Promise<RunView | null> {
    const view = await this.follower.poll();
    return view && (view.finished_at === null || view.finished_at !== this.reopenedFrom)
      ? view
      : null;
  }

  /** A server that is unreachable for a while is no reason to give up on a run. */
  private async isRunning(host: Host): Promise<boolean> {
    const asked = workflowStatus(host, this.identity, 1);
    return (await asked.catch(onError(Unreachable, 'RUNNING'))) === 'RUNNING';
  }

  private async afterClose(host: Host): Promise<RunView> {
    const view = await this.currentView();
    if (view?.finished_at) return view;

    const handle = host.client.workflow.getHandle(this.identity.workflow_id);
    const cause = await handle.result().then(
      () => 'it closed without an end',
      (error) => messageOf(error.cause?.cause ?? error.cause ?? error),
    );
    const wayOut = view ? `; start a new run with --continue-from ${this.config.state_dir}` : '';
    throw new Refusal(`the workflow of ${this.identity.run_id} cannot go on: ${cause}${wayOut}`);
  }
}

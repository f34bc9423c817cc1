import { canDetach } from '../../client/detach.js';
import { type DriveOptions, driveRun } from '../../client/drive-run.js';
import { type Arguments, handOver } from '../../client/library/stint.js';
import { sendOrder } from '../../client/orders.js';
import type { RunPlan } from '../../client/plan.js';
import { BadInput } from '../../schemas/errors.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { Order } from '../../schemas/orders.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { printStatus } from '../output/result.js';
import type { ForegroundFlags } from '../running/foreground.js';
import { say } from '../terminal.js';
import { Attachment } from './attachment.js';
import type { RunOwner } from './board.js';

const SOURCE = 'session';

export type StartFlags = ForegroundFlags & { detach?: boolean };

export interface HelmListener {
  onEvent(event: JournalEvent): void;
  onError(error: unknown): void;
}

/** The session's hold on a run: it watches it, gives it orders, and runs it when told to. */
export class Helm {
  attached: Attachment | null = null;
  private driving: Promise<void> | null = null;
  private readonly leaving = new AbortController();
  readonly signal: AbortSignal = this.leaving.signal;

  constructor(
    private readonly cluster: ClusterFlags,
    private readonly listener: HelmListener,
  ) {}

  get runner(): RunOwner {
    const holder = this.attached?.holder ?? 'nobody';
    if (holder === 'another process') return holder;
    if (this.driving) return 'this process';
    return holder === 'this process' ? 'nobody' : holder;
  }

  get isDriving(): boolean {
    return this.driving !== null;
  }

  requireRun(): Attachment {
    if (this.attached) return this.attached;
    throw new BadInput('there is no run yet; start one with /run');
  }

  async attach(stateDir: string): Promise<Attachment> {
    if (this.attached?.stateDir !== stateDir) {
      if (this.driving) throw new BadInput('this session is running another run; /stop that first');
      this.attached = new Attachment(stateDir, this.listener.onEvent);
    }
    await this.attached.look();
    return this.attached;
  }

  /** The outcome reaches the transcript as an event, unless the order is kept for a failed run. */
  async order(order: Order): Promise<void> {
    const options = { ...this.cluster, say, signal: this.signal, source: SOURCE };
    const run = this.requireRun();
    const outcome = await sendOrder(run.stateDir, order, options);
    await run.look();
    if (run.view?.status === 'failed') say(outcome);
  }

  /**
   * Carries out a plan, unless a process is at it already: here, or with `detach` as `cih ...args`.
   * Returns once the run takes orders, so that a later one cannot overtake the plan's own.
   */
  async carryOut(plan: RunPlan, flags: StartFlags, args: Arguments): Promise<void> {
    const { config, intent, ended } = plan;
    const run = await this.attach(config.state_dir);
    if (ended) {
      printStatus(run.stateDir, ended, false);
      throw new BadInput(
        'that run has ended; raise the limit that ended it, or give /run another --state-dir',
      );
    }

    const live = this.driving || run.holder === 'another process';
    if (live && !run.view?.finished_at && !run.view?.stopping) {
      if (flags.detach && this.driving) {
        throw new BadInput('this session is running the run, which cannot be detached');
      }
      for (const order of intent.orders ?? []) await this.order(order);
      if (!intent.orders?.length) say(`The run is in the hands of ${this.runner} already.`);
      return;
    }

    await this.driving;
    const { address, namespace, taskQueue, worker } = { ...this.cluster, ...flags };
    const options = { address, namespace, taskQueue, worker, source: SOURCE };
    if (flags.detach && (await canDetach(run.stateDir)))
      await handOver(plan, args, { ...options, early: true });
    else await this.drive(run, plan, options);
    await run.look();
  }

  private drive(
    run: Attachment,
    { config, intent }: RunPlan,
    options: DriveOptions,
  ): Promise<void> {
    return new Promise((onUnderWay) => {
      this.driving = driveRun(config, {
        ...options,
        ...intent,
        say,
        signal: this.signal,
        onUnderWay,
      })
        .then(async (view) => {
          await run.look();
          printStatus(run.stateDir, view, false);
        })
        .catch((error) => {
          if (!this.signal.aborted) this.listener.onError(error);
        })
        .finally(() => {
          this.driving = null;
          onUnderWay();
        });
    });
  }

  /** Ends whatever this process runs. The run stays saved. */
  async release(): Promise<void> {
    this.leaving.abort();
    await this.driving;
  }
}

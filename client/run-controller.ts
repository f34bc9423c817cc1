import { BadInput, Refusal } from '../schemas/errors.js';
import type { Order } from '../schemas/orders.js';
import type { RunView } from '../schemas/view.js';
import { fullDisk } from '../state/stall.js';
import { type Detached, type DetachOptions, startDetached } from './detach.js';
import { driveRun } from './drive-run.js';
import { RunEnded, Stalled } from './errors.js';
import type { DriveOptions } from './options.js';
import type { RunPlan } from './plan.js';

export type ControlOptions = DriveOptions & DetachOptions & { detach?: boolean };

/** Starts, steers and releases one run. The library, the commands and the session all use it. */
export class RunController {
  /** How the latest `drive` ended. Empty while it lasts, and if it was aborted. */
  lastEnd: { view?: RunView; error?: unknown } = {};
  /** Resolves once this process no longer drives the run. It never rejects. */
  idle: Promise<void> = Promise.resolve();
  private aborter: AbortController | null = null;

  /** A method's own options win over these. */
  constructor(
    readonly stateDir: string,
    private readonly options: ControlOptions,
  ) {}

  get isDriving(): boolean {
    return this.aborter !== null;
  }

  async order(order: Order, options: ControlOptions = {}): Promise<string> {
    // Loaded late, so that a drive can start its server before Temporal's client is loaded.
    const { sendOrder } = await import('./orders.js');
    return sendOrder(this.stateDir, order, { ...this.options, ...options });
  }

  /** Carries out a plan in a background process, if `detach` is set and that is possible. */
  async detach(plan: RunPlan): Promise<Detached | null> {
    if (!this.options.detach || !(await this.canDetach())) return null;
    // The process works out the plan's other orders again, but cannot know a decision.
    for (const order of plan.intent.orders ?? []) if ('hash' in order) await this.order(order);
    return startDetached(plan, this.options);
  }

  /** A detached process needs space for its log. On a full disk, `drive` reports that instead. */
  private async canDetach(): Promise<boolean> {
    return (await fullDisk(this.stateDir)) === null;
  }

  /** Carries out a plan in this process, until the run ends or `leaveOn` says to return. */
  drive(plan: RunPlan, options: ControlOptions = {}): Promise<RunView> {
    const { signal: given, ...rest } = { ...this.options, ...options };
    this.aborter = new AbortController();
    this.lastEnd = {};
    const signal = given ? AbortSignal.any([given, this.aborter.signal]) : this.aborter.signal;

    const end = (result: RunController['lastEnd']): void => {
      this.aborter = null;
      this.lastEnd = result;
    };
    const driving = driveRun(plan, { ...rest, signal });
    this.idle = driving.then(
      (view) => end({ view }),
      (error) => end(signal.aborted ? {} : { error }),
    );
    return driving;
  }

  /**
   * Carries out a plan, here or detached, for a caller that goes on watching. It returns once the
   * run takes orders, so that a later one cannot overtake the plan's own. The controller must be idle.
   */
  async start(plan: RunPlan, options: ControlOptions = {}): Promise<'here' | 'detached'> {
    // Without `detach` nothing is awaited, so a `release` that follows at once finds the drive.
    if (!((options.detach ?? this.options.detach) && (await this.canDetach()))) {
      await new Promise<void>((onReady) => {
        // A failure reaches the caller through `lastEnd`.
        void this.drive(plan, { ...options, onReady });
        void this.idle.then(onReady);
      });
      return 'here';
    }

    // The process would send these too, but perhaps only after the caller has seen the old wait.
    for (const order of plan.intent.reopen ? [] : (plan.intent.orders ?? [])) {
      await this.order(order, options).catch((error) => {
        // The new process may be what a stalled run needs.
        if (!(error instanceof RunEnded || error instanceof Stalled)) throw error;
      });
    }
    const { exitCode, error, view } = await startDetached(plan, { ...this.options, ...options });
    if (exitCode === 2) throw new BadInput(error);
    // A failure or a wait that the view shows is the run's result, not an error of the start.
    if (exitCode === 1 && view?.status !== 'failed') throw new Refusal(error);
    if (exitCode === 3 && !view?.wait) throw new Refusal(error);
    return 'detached';
  }

  /** Ends this process's work on the run, which stays saved. */
  async release(): Promise<void> {
    this.aborter?.abort();
    await this.idle;
  }
}

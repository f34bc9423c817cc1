import { JournalFollower } from '../../client/follow.js';
import type { RunPlan } from '../../client/plan.js';
import { type ControlOptions, RunController } from '../../client/run-controller.js';
import { BadInput } from '../../schemas/errors.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { Order } from '../../schemas/orders.js';
import type { RunView } from '../../schemas/view.js';
import { printStatus } from '../output/result.js';
import { say } from '../terminal.js';
import { type Activity, readActivity } from './activity.js';

export interface RunListener {
  onEvent(event: JournalEvent): void;
  onError(error: unknown): void;
}

/** The run that a session shows. Watching only reads the state folder, so it spends nothing. */
export class AttachedRun {
  view: RunView | null = null;
  activity: Activity = new Map();
  readonly controller: RunController;
  private readonly follower: JournalFollower;
  private polling: Promise<void> | null = null;

  constructor(
    readonly stateDir: string,
    options: ControlOptions,
    private readonly listener: RunListener,
  ) {
    this.controller = new RunController(stateDir, { ...options, say, source: 'session' });
    this.follower = new JournalFollower(stateDir, listener.onEvent);
  }

  poll(): Promise<void> {
    this.polling ??= this.controller
      .refreshOwner(async () => {
        this.view = await this.follower.current();
        this.activity = await readActivity(this.stateDir, this.view);
      })
      .finally(() => {
        this.polling = null;
      });
    return this.polling;
  }

  requireView(): RunView {
    if (this.view) return this.view;
    throw new BadInput(`the run in ${this.stateDir} has recorded nothing yet`);
  }

  /** The outcome reaches the transcript as an event, unless the order is kept for a failed run. */
  async order(order: Order): Promise<void> {
    const outcome = await this.controller.order(order);
    await this.poll();
    if (this.view?.status === 'failed') say(outcome);
  }

  /** Returns once the run takes orders. If it runs here, its result is printed when it ends. */
  async carryOut(plan: RunPlan, flags: ControlOptions = {}): Promise<void> {
    const { controller } = this;
    if (plan.ended) {
      printStatus(this.stateDir, plan.ended, false);
      throw new BadInput(
        'that run has ended; raise the limit that ended it, or give /run another --state-dir',
      );
    }

    if (!this.view?.stopping && (await controller.isRunningAlready(plan))) {
      if (flags.detach && controller.isDriving) {
        throw new BadInput('this session is running the run, which cannot be detached');
      }
      for (const order of plan.intent.orders ?? []) await this.order(order);
      if (!plan.intent.orders?.length) say(`The run is already running in ${controller.owner}.`);
      return;
    }

    await controller.idle;
    if ((await controller.start(plan, { ...flags, early: true })) === 'here')
      this.printResult().catch(this.listener.onError);
    await this.poll();
  }

  private async printResult(): Promise<void> {
    await this.controller.idle;
    const { view, error } = this.controller.lastEnd;
    if (error) throw error;
    if (!view) return;
    await this.poll();
    printStatus(this.stateDir, view, false);
  }
}

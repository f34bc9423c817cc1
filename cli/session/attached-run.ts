import { JournalFollower } from '../../client/follow.js';
import type { RunPlan } from '../../client/plan.js';
import { type ControlOptions, RunController } from '../../client/run-controller.js';
import { isOwnedElsewhere } from '../../client/runs.js';
import { BadInput } from '../../schemas/errors.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { Order } from '../../schemas/orders.js';
import type { RunView } from '../../schemas/view.js';
import { readIdentity } from '../../state/identity.js';
import { say } from '../../system/terminal.js';
import { printStatus } from '../output/result.js';
import type { RunOwner } from './dashboard.js';
import { readStatusLines, type StatusLines } from './status-lines.js';

/** The run that a session shows. Watching only reads the state folder, so it spends nothing. */
export class AttachedRun {
  view: RunView | null = null;
  activity: StatusLines = new Map();
  readonly controller: RunController;
  private readonly follower: JournalFollower;
  private otherOwner: RunOwner = 'nobody';
  private polling: Promise<void> | null = null;

  constructor(
    readonly stateDir: string,
    options: ControlOptions,
    onEvent: (event: JournalEvent) => void,
    private readonly onError: (error: unknown) => void,
  ) {
    this.controller = new RunController(stateDir, { ...options, say, source: 'session' });
    this.follower = new JournalFollower(stateDir, onEvent);
  }

  /** Other processes count as of the last poll. */
  get owner(): RunOwner {
    const { controller, otherOwner } = this;
    return controller.isDriving && otherOwner !== 'another process' ? 'this process' : otherOwner;
  }

  poll(): Promise<void> {
    this.polling ??= this.read().finally(() => {
      this.polling = null;
    });
    return this.polling;
  }

  private async read(): Promise<void> {
    // The lock first, since an owner that has left has recorded all it did.
    const otherOwner = await this.findOtherOwner();
    this.view = await this.follower.current();
    this.activity = await readStatusLines(this.stateDir, this.view);
    this.otherOwner = otherOwner;
  }

  /** This process may hold the lock just to deliver an order, so its own does not count. */
  private async findOtherOwner(): Promise<RunOwner> {
    if (await isOwnedElsewhere(this.stateDir)) return 'another process';
    return (await readIdentity(this.stateDir))?.cluster ? 'cluster' : 'nobody';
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
    await this.poll();
    if (plan.ended) {
      printStatus(this.stateDir, plan.ended, false);
      throw new BadInput(
        'that run has ended; raise the limit that ended it, or give /run another --state-dir',
      );
    }

    const isRunning = this.owner === 'this process' || this.owner === 'another process';
    if (isRunning && !this.view?.finished_at && !this.view?.stopping) {
      if (flags.detach && controller.isDriving) {
        throw new BadInput('this session is running the run, which cannot be detached');
      }
      for (const order of plan.intent.orders ?? []) await this.order(order);
      if (!plan.intent.orders?.length) say(`The run is already running in ${this.owner}.`);
      return;
    }

    await controller.idle;
    if ((await controller.start(plan, { ...flags, early: true })) === 'here')
      this.printResult().catch(this.onError);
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

import { ApplicationFailure, CancellationScope } from '@temporalio/workflow';
import type { Caption } from '../rules/captions.js';
import { whyRefused } from '../rules/orders.js';
import type { AgentCheck } from '../schemas/call.js';
import type { Happening, RunEvent } from '../schemas/events.js';
import type { ImproveOrder, Order } from '../schemas/orders.js';
import { projectOf } from '../schemas/project.js';
import type { Ending, EngineState } from '../schemas/run-state.js';
import type { Unrunnable } from '../schemas/verdict.js';
import { activity } from './activity.js';
import { RunBoard } from './board.js';
import { RunDesk } from './desk.js';
import { Recorder, WHOLE_RUN } from './recorder.js';

/** One execution of a run's workflow: its state, and the parts that act on it. */
export abstract class Shift<State extends EngineState = EngineState> {
  readonly recorder: Recorder;
  readonly desk: RunDesk;
  readonly board: RunBoard;

  constructor(readonly state: State) {
    this.board = new RunBoard(state, () => this.caption());
    this.recorder = new Recorder(state.run.config.state_dir, state, (event) => this.notice(event));
    this.desk = new RunDesk(state, this.recorder);
  }

  /** Proves that the job can be done, before any agent is paid. */
  abstract prepare(): Promise<void>;

  /** Runs the next iteration, or the rest of the one that a budget or a stop cut short. */
  abstract iterate(): Promise<void>;

  abstract ending(): Ending | null;

  protected abstract caption(): Caption;

  /** The children at work. */
  get atWork(): string[] {
    return [];
  }

  whyRefused(order: Order): string | null {
    return whyRefused(order, this.state, null);
  }

  /** Follows an order of the job's own, and says what it did. */
  follow({ type }: ImproveOrder): string {
    throw new Error(`this job takes no ${type} order`);
  }

  /** False while the state holds something that must be written before the execution ends. */
  get shelved(): boolean {
    return true;
  }

  async shelve(): Promise<void> {}

  protected notice(event: RunEvent): void {
    this.board.show(event);
  }

  /** Takes in what a job's set-up found, or fails the run with the reason why it cannot be done. */
  accept<Ready extends AgentCheck & { kind: 'ready' }>(found: Ready | Unrunnable): Ready {
    if (found.kind === 'unrunnable') throw ApplicationFailure.nonRetryable(found.cause);

    for (const text of found.notes) this.announce({ type: 'noted', text });
    this.state.cappedRoles = found.cappedRoles;
    return found;
  }

  reconfigure(changes: object): void {
    const { run } = this.state;
    this.state.run = { ...run, config: { ...run.config, ...changes } };
  }

  /** Records an event of the whole run. */
  announce(happening: Happening): string {
    return this.recorder.add(WHOLE_RUN, happening);
  }

  /** Records an event of the current iteration. */
  tell(happening: Happening, team: string | null = null): void {
    this.recorder.add({ iteration: this.state.iteration || null, team }, happening);
  }

  /** Removes the worktrees under a name. If that fails, they go at the end of the run. */
  async clearAway(name: string, lastWork?: { ref: string; commit: string }): Promise<void> {
    const clear = activity('clearAway', `remove the worktrees of ${name}`);
    const request = { project: projectOf(this.state.run), name, lastWork };
    await CancellationScope.nonCancellable(() => clear(request)).catch(() => {});
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { BadInput, Refusal } from '../../schemas/errors.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { JobConfig } from '../../schemas/job.js';
import type { Order } from '../../schemas/orders.js';
import type { RunView } from '../../schemas/view.js';
import type { Identity } from '../../state/identity.js';
import { readView } from '../../state/journal.js';
import { readStall } from '../../state/stall.js';
import { type Status, statusOf } from '../../views/status.js';
import { currentView } from '../current-view.js';
import { type DecisionInput, planDecision } from '../decision.js';
import { canDetach, resumeArgs } from '../detach.js';
import type { DriveOptions } from '../drive-run.js';
import { Stalled } from '../errors.js';
import { isQuiet, JournalFollower } from '../follow.js';
import { sendOrder } from '../orders.js';
import { planResume, type RunPlan } from '../plan.js';
import { isExported, isOwned, requireIdentity } from '../runs.js';
import { givenLimits } from './given.js';
import { Pulse } from './pulse.js';
import { type Arguments, handOver, Stint } from './stint.js';
import type { Limits, Run, RunOptions } from './types.js';

const LOOK_MS = 100;

export function driveOptions(options: RunOptions): DriveOptions {
  const { address, namespace, taskQueue, worker, source, signal } = options;
  return { address, namespace, taskQueue, worker, source, signal };
}

/** A program's hold on a run. It reads the state folder, and works only after `takeUp`. */
export class Handle implements Run<JobConfig> {
  id = '';
  private stint: Stint | null = null;
  private leaveCalled = false;

  constructor(
    readonly stateDir: string,
    private readonly options: RunOptions,
  ) {
    options.signal?.throwIfAborted();
  }

  private get left(): boolean {
    return this.leaveCalled || Boolean(this.options.signal?.aborted);
  }

  /** Sets the plan to work: here, or with `detach` as `cih ...args`. */
  async takeUp(plan: RunPlan, args: Arguments): Promise<void> {
    if (plan.ended) return;
    await this.stint?.over;
    this.assertHere();
    const options = driveOptions(this.options);
    if (this.options.detach && (await canDetach(this.stateDir)))
      return handOver(plan, args, options);

    const stint = new Stint(plan, options);
    this.stint = stint;
    await stint.begun;
    if (stint.failure) throw stint.failure;
    // With no room for a new run's identity, or for a finished run to go on, no status can say so.
    const wait = stint.outcome?.wait;
    if (wait && !(await currentView(this.stateDir))?.wait) throw new Stalled(wait);
    if (this.left) await stint.over;
    this.assertHere();
  }

  async identify(): Promise<Identity> {
    const identity = await requireIdentity(this.stateDir);
    this.id = identity.run_id;
    return identity;
  }

  async status(): Promise<Status> {
    const view = await currentView(this.stateDir, driveOptions(this.options));
    if (view) return statusOf(this.stateDir, view);
    throw new Refusal(`${this.id} has no events: it is starting, or cih export must rebuild them`);
  }

  events({ from = 'start' }: { from?: 'start' | 'now' } = {}): AsyncIterable<JournalEvent> {
    if (from !== 'start' && from !== 'now') throw new BadInput('from is either start or now');
    const unread: JournalEvent[] = [];
    const note = (event: JournalEvent): void => void unread.push(event);

    // "Now" is this call, though the caller may begin to read much later.
    const ready =
      from === 'now'
        ? JournalFollower.from(this.stateDir, note)
        : Promise.resolve(new JournalFollower(this.stateDir, note));
    ready.catch(() => {});

    const watch = async () => this.watch(await ready);
    return (async function* () {
      for await (const _ of await watch()) yield* unread.splice(0);
    })();
  }

  async result(): Promise<Status> {
    let view: RunView | null = null;
    for await (view of this.watch(new JournalFollower(this.stateDir))) {
      if (!view || !(await this.needsMending(view))) continue;
      await this.stint?.end();
      return statusOf(this.stateDir, view);
    }

    if (view?.finished_at) return statusOf(this.stateDir, view);
    if (this.stint?.outcome?.wait) return statusOf(this.stateDir, this.stint.outcome);
    this.assertHere();
    throw new Refusal(`nothing is running ${this.id}; carry it on with resume() or cih resume`);
  }

  private async needsMending(view: RunView): Promise<boolean> {
    const reason = view.wait?.reason;
    if (reason === undefined || reason === 'paused' || reason === 'usage_limit') return false;
    // The process that runs the run waits for room. After a stall, it leaves by itself.
    if (reason === 'disk' || (await readStall(this.stateDir))) return !(await this.isAtWork());
    return isQuiet(view);
  }

  private async isAtWork(): Promise<boolean> {
    return this.stint?.active || isOwned(this.stateDir);
  }

  async order(order: Order): Promise<string> {
    this.assertHere();
    return sendOrder(this.stateDir, order, driveOptions(this.options));
  }

  steer(text: string): Promise<string> {
    return this.order({ type: 'steer', text });
  }

  pause(): Promise<string> {
    return this.order({ type: 'pause' });
  }

  stop(when: 'now' | 'after_iteration' = 'now'): Promise<string> {
    return this.order({ type: 'stop', when });
  }

  async resume(limits: Limits = {}): Promise<void> {
    const given = givenLimits(limits);
    const plan = await planResume(this.stateDir, given, driveOptions(this.options));
    await this.carryOn(plan, () => resumeArgs(given));
  }

  async approve(hash: string): Promise<void> {
    await this.decide({ type: 'approve', hash });
  }

  async reject(hash: string, feedback: string): Promise<void> {
    await this.decide({ type: 'reject', hash, feedback });
  }

  private async decide(word: DecisionInput): Promise<void> {
    if (typeof word.hash !== 'string')
      throw new BadInput("name what you decide on by the status's checkpoint");
    await this.carryOn(await planDecision(this.stateDir, word), () => resumeArgs({}));
  }

  private async carryOn(plan: RunPlan, args: Arguments): Promise<void> {
    const ended = (await readView(this.stateDir))?.finished_at;
    if (ended || plan.intent.reopen || !(await this.isAtWork())) return this.takeUp(plan, args);
    for (const order of plan.intent.orders ?? []) await this.order(order);
  }

  async leave(): Promise<void> {
    this.leaveCalled = true;
    await this.stint?.end();
  }

  /** The run at each look, until it has ended, nothing runs it, or it is left. */
  private async *watch(follower: JournalFollower): AsyncGenerator<RunView | null> {
    const pulse = new Pulse(this.stateDir, await this.identify(), this.options);

    while (!this.left) {
      // Asked before the look, so that the last look misses nothing.
      const { active = false, failure = null } = this.stint ?? {};
      const beats = active || (await pulse.beats());
      const view = await follower.current();
      const sealed = await isExported(this.stateDir, view);
      yield view;

      if (failure) throw failure;
      if (!beats || (sealed && !active)) return;
      await sleep(LOOK_MS);
    }
    await this.stint?.over;
  }

  private assertHere(): void {
    this.options.signal?.throwIfAborted();
    if (this.left) throw new Refusal(`${this.id} was left; come back to it with attachRun`);
  }
}

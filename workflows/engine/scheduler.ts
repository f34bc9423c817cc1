import {
  CancellationScope,
  CancelledFailure,
  condition,
  patched,
  sleep,
} from '@temporalio/workflow';
import { type Reservation, reserve, type Settlement, settle } from '../../rules/budget.js';
import { reserveAsV1 } from '../../rules/budget-v1.js';
import { deadline } from '../../rules/engine.js';
import { type PermitRequest, RunningCalls } from '../../rules/running-calls.js';
import type { Wait } from '../../schemas/events.js';
import type { Decision } from '../../schemas/orders.js';
import type { EngineState } from '../../schemas/run-state.js';
import { type Recorder, WHOLE_RUN } from './recorder.js';

export interface Permit {
  reservedUsd: number;
  steering: string[];
  terms: { orders: number; deadline: number | null };
}

export interface CallReport extends Settlement {
  key: string;
  /** Set if the call met a usage limit. */
  limit: { detail: string; until: number | null } | null;
  obstacle: PauseCause | null;
}

export type PauseCause = Pick<Wait, 'reason' | 'detail'>;

/** Admits every agent call of a run, so that one place enforces the budget, pauses and steering. */
export interface CallScheduler {
  /** Waits until the call may start. Null if the budget cannot cover it. */
  admit(permitRequest: PermitRequest): Promise<Permit | null>;
  settle(report: CallReport): Promise<void>;
  /** Pauses the run for a problem that only a person can fix, and returns when it is resumed. */
  hold(cause: PauseCause): Promise<void>;
}

const HOUR_MS = 3_600_000;

/** After this many limits in a row, one call at a time finds out whether the limit has lifted. */
const PROBE_AFTER = 3;

export class RunScheduler implements CallScheduler {
  /** False in an execution started before the patch, which keeps the older budget rule. */
  readonly hasCeiling = patched('budget-ceiling');
  private readonly running: RunningCalls;
  private pauseCause: PauseCause | null = null;
  private limit: { detail: string; until: number } | null = null;
  private limitsInARow = 0;
  private checkpoint: Wait | null = null;
  private checkpointSince = 0;
  private decision: Decision | null = null;

  constructor(
    private readonly state: EngineState,
    private readonly recorder: Recorder,
    reviewsChanges: boolean,
  ) {
    this.running = new RunningCalls(reviewsChanges);
  }

  /** Admits a caller's calls while `work` runs, and then releases its reservations. */
  async withCaller<T>(caller: string, work: () => Promise<T>): Promise<T> {
    this.running.join(caller);
    try {
      return await work();
    } finally {
      this.running.leave(caller);
    }
  }

  async admit(given: PermitRequest): Promise<Permit | null> {
    const permitRequest = this.hasCeiling ? given : { ...given, priceKey: given.role };
    this.running.releaseReviewOnRetry(permitRequest);
    const decide = (): Reservation =>
      this.running.hasCaller(permitRequest.caller)
        ? this.reservationFor(permitRequest)
        : { kind: 'refused' };

    // Several callers can wake at once, so each checks again.
    while (decide().kind === 'later') await condition(() => decide().kind !== 'later');
    const reservation = decide();
    if (reservation.kind !== 'granted') return null;

    this.running.start(permitRequest, reservation.usd);
    const due = deadline(this.state);
    return {
      terms: { orders: this.state.ordersTaken, deadline: Number.isFinite(due) ? due : null },
      reservedUsd: reservation.usd,
      steering: this.state.directives.map(({ text }) => text),
    };
  }

  async settle(report: CallReport): Promise<void> {
    const call = this.running.finish(report.key);
    if (!call) return;
    if (!call.free) this.state.spend = settle(this.state.spend, call.priceKey, report);

    this.pauseCause ??= report.obstacle;
    this.recordWait();
    if (report.limit) this.waitForReset(report.limit);
    else if (report.outcome === 'answered') this.limitsInARow = 0;
  }

  async hold(cause: PauseCause): Promise<void> {
    this.pauseCause ??= cause;
    const current = this.pauseCause;
    this.recordWait();
    // A non-cancellable step gets no cancellation, but a stop must still end its pause.
    const stoppable = this.hasCeiling && !CancellationScope.current().cancellable;
    const isStopped = (): boolean => stoppable && this.state.stop === 'now';
    await condition(() => this.pauseCause !== current || isStopped());
    if (isStopped()) throw new CancelledFailure('stopped');
  }

  /** Waits until a person approves or rejects what `hash` identifies. Null if the run is told to stop first. */
  async awaitDecision(checkpoint: PauseCause & { hash: string }): Promise<Decision | null> {
    this.checkpointSince = Date.now();
    this.decision = null;
    this.checkpoint = { ...checkpoint, until: null };
    this.recordWait();
    try {
      await condition(() => this.decision !== null || this.state.stop !== null);
      return this.decision;
    } finally {
      this.leaveCheckpoint();
    }
  }

  /** A decision also ends a pause. */
  decide(decision: Decision): void {
    this.decision = decision;
    this.state.paused = false;
    this.leaveCheckpoint();
  }

  private leaveCheckpoint(): void {
    if (!this.checkpoint) return;
    this.state.clockStart += Date.now() - this.checkpointSince;
    this.checkpoint = null;
    this.recordWait();
  }

  pause(): void {
    this.state.paused = true;
    this.recordWait();
  }

  resume(): void {
    this.state.paused = false;
    this.pauseCause = null;
    this.limit = null;
    this.recordWait();
  }

  /** Records what the run waits for, if that has changed. */
  recordWait(): void {
    const wait = this.wait();
    if (JSON.stringify(wait) === JSON.stringify(this.state.wait)) return;
    this.state.wait = wait;
    this.recorder.add(WHOLE_RUN, { type: 'waiting', wait });
  }

  private wait(): Wait | null {
    if (this.checkpoint) return this.checkpoint;
    if (this.state.paused) return { reason: 'paused', detail: 'it was told to pause', until: null };
    if (this.pauseCause) return { ...this.pauseCause, until: null };
    if (!this.limit) return null;
    const until = new Date(this.limit.until).toISOString();
    return { reason: 'usage_limit', detail: this.limit.detail, until };
  }

  private reservationFor(permitRequest: PermitRequest): Reservation {
    const { run, spend, cappedRoles } = this.state;
    const most = 'max_parallel_agents' in run.config ? run.config.max_parallel_agents : null;
    const atOnce = this.limitsInARow >= PROBE_AFTER ? 1 : most;
    const full = atOnce !== null && this.running.size >= atOnce;
    if (full || this.state.wait) return { kind: 'later' };
    if (permitRequest.free) return { kind: 'granted', usd: 0 };

    const request = this.running.requestOf(permitRequest, cappedRoles.includes(permitRequest.role));
    return (this.hasCeiling ? reserve : reserveAsV1)(run.config, spend, request);
  }

  private waitForReset({ detail, until: reset }: NonNullable<CallReport['limit']>): void {
    if (!this.limit) this.limitsInARow++;

    // The backoff guards against a reset that is unknown, or that keeps proving too early.
    const firstMs = reset === null ? 60_000 : 1000;
    const backoff = Math.min(firstMs * 2 ** (this.limitsInARow - 1), HOUR_MS);
    const latest = Date.now() + 31 * 24 * HOUR_MS;
    const until = Math.ceil(Math.min(Math.max(reset ?? 0, Date.now() + backoff), latest));
    if (this.limit && this.limit.until >= until) return;

    const limit = { detail, until };
    this.limit = limit;
    this.recordWait();
    void CancellationScope.nonCancellable(async () => {
      await sleep(until - Date.now(), { summary: 'until the usage limit resets' });
      if (this.limit !== limit) return;
      this.limit = null;
      this.recordWait();
    });
  }
}

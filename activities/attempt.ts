import { Context } from '@temporalio/activity';
import { ApplicationFailure, CancelledFailure } from '@temporalio/common';
import { messageOf } from '../schemas/errors.js';
import { withLongSettings } from '../state/long-settings.js';
import { isStopRequested } from '../state/stop-request.js';
import { assertDiskSpace } from '../system/disk-space.js';
import type { WorkLock } from './attempt-options.js';
import { ABANDON_SECONDS, abandonAfter, Overrun, withCutoff } from './cutoff.js';
import { failureFor, failuresSoFar } from './failure.js';
import { type AwakeTimer, awakeTimer } from './process/awake-timer.js';
import type { Scope } from './process/scope.js';
import { interruptHolder, withWorkLock } from './work-lock.js';

const HEARTBEAT_MS = 500;

/** After a cancellation or a stop, an activity has this long to store its work. */
const GRACE_SECONDS = 10;

/** An overrun has this long to be reported before Temporal times the attempt out. */
const REPORT_SECONDS = 60;

/** A stop needs these to end the run, so it does not cut them off. */
const PART_OF_STOPPING = ['record', 'shelveEntries'];

export interface WorkerState {
  /** Aborts when the worker shuts down. */
  shutdown: AbortSignal;
  /** Until this resolves, the worker records events and orders, but starts no agent and no test. */
  activated: Promise<void>;
}

type AttemptOptions = Partial<WorkLock>;
type Activity<Input, Output> = (input: Input) => Promise<Output>;
type Work<Input, Output> = (input: Input, scope: Scope) => Promise<Output>;

class Stopped extends Error {}

/** Makes activities of plain functions: heartbeats, one attempt at a time, and bounds on time and failures. */
export class Attempts {
  constructor(private readonly worker: WorkerState) {}

  /** For work that holds no lock and starts no process but git. */
  plain<Input, Output>(
    work: Activity<Input, Output>,
    stateDirOf: (input: Input) => string | undefined,
  ): Activity<Input, Output> {
    return this.activity(
      (input) => ({ stateDir: stateDirOf(input) }),
      (input, cutoff) => abandonAfter(cutoff, ABANDON_SECONDS, work(input)),
    );
  }

  withLock<Input, Output>(
    lockOf: (input: Input) => WorkLock,
    work: Work<Input, Output>,
  ): Activity<Input, Output> {
    return this.activity(lockOf, async (input, cutoff) => {
      const context = Context.current();
      const { stateDir, name, kind } = lockOf(input);
      if (kind === 'costly') await assertDiskSpace(stateDir);
      if (kind === 'preempts') await interruptHolder(stateDir, name);

      // A time-out is often a false alarm: the machine slept or was overloaded. The attempt then
      // continues, while its retry waits for the lock and finds the result stored.
      const giveUp = context.cancellationSignal;
      giveUp.addEventListener('abort', () => {
        const why = context.cancellationDetails;
        if (!why?.cancelRequested || why.notFound || why.timedOut) return;
        interruptHolder(stateDir, name).catch(() => {});
      });
      const signals = { giveUp, cutoff, shutdown: this.worker.shutdown };
      return withWorkLock(stateDir, name, signals, (scope) => work(input, scope));
    });
  }

  private activity<Input, Output>(
    optionsOf: (input: Input) => AttemptOptions,
    work: (input: Input, cutoff: AbortSignal) => Promise<Output>,
  ): Activity<Input, Output> {
    return async (input) => {
      if (input === undefined)
        throw ApplicationFailure.nonRetryable('the input is missing or unsigned');

      const context = Context.current();
      const heartbeat = setInterval(() => context.heartbeat(failuresSoFar(context)), HEARTBEAT_MS);
      try {
        const options = optionsOf(input);
        if (options.kind === 'costly')
          await Promise.race([this.worker.activated, context.cancelled]);
        const whole = options.stateDir ? await withLongSettings(options.stateDir, input) : input;
        return await bounded(context, options, (cutoff) => work(whole, cutoff));
      } catch (error) {
        throw this.errorFor(error, context);
      } finally {
        clearInterval(heartbeat);
      }
    };
  }

  private errorFor(error: unknown, context: Context): Error {
    if (context.cancellationDetails?.cancelRequested) return new CancelledFailure('CANCELLED');
    if (error instanceof Stopped) return ApplicationFailure.nonRetryable(error.message, 'Stopped');
    if (context.cancellationSignal.aborted || this.worker.shutdown.aborted) {
      return ApplicationFailure.retryable(messageOf(error), 'Interrupted');
    }
    return failureFor(error, context);
  }
}

/** Cuts the work off shortly after a cancellation or a stop, or just before Temporal's time-out. */
async function bounded<T>(
  context: Context,
  { stateDir, unbounded }: AttemptOptions,
  work: (cutoff: AbortSignal) => Promise<T>,
): Promise<T> {
  const { activityType, startToCloseTimeoutMs } = context.info;
  const cutoff = new AbortController();

  const timeout = unbounded ? Number.POSITIVE_INFINITY : startToCloseTimeoutMs / 1000;
  const seconds = timeout - Math.min(REPORT_SECONDS, timeout / 10);
  const overrun = new Overrun(`${activityType} did not end within ${Math.round(seconds)} seconds`);
  const limit = awakeTimer(seconds, () => cutoff.abort(overrun));

  const isStopped = (): boolean =>
    Boolean(context.cancellationDetails?.cancelRequested) ||
    (!!stateDir && !PART_OF_STOPPING.includes(activityType) && isStopRequested(stateDir));
  let grace: AwakeTimer | undefined;
  const watch = setInterval(() => {
    if (grace || !isStopped()) return;
    const stopped = new Stopped(`${activityType} was cut off, as the run was told to stop`);
    grace = awakeTimer(GRACE_SECONDS, () => cutoff.abort(stopped));
  }, HEARTBEAT_MS);

  try {
    return await withCutoff(cutoff.signal, () => work(cutoff.signal));
  } catch (error) {
    throw cutoff.signal.aborted ? cutoff.signal.reason : error;
  } finally {
    clearInterval(watch);
    limit.cancel();
    grace?.cancel();
  }
}

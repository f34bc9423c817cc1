import { statfs } from 'node:fs/promises';
import { Context } from '@temporalio/activity';
import { ApplicationFailure, CancelledFailure } from '@temporalio/common';
import { BadInput, codeOf, messageOf, Refusal } from '../schemas/errors.js';
import type { Project } from '../schemas/project.js';
import { interruptClaim, withClaim } from './claims.js';
import type { Scope } from './process/scope.js';

const HEARTBEAT_MS = 500;
const BACKOFF_SECONDS = [0.5, 2, 5, 15];

/** Costly work stops short of a full disk, so that the run can still record why it waits. */
const LEAST_FREE_BYTES = 64 * 1024 * 1024;

/** A full disk pauses other work. The pause itself needs these, so they wait for room. */
const BOOKKEEPING = ['record', 'abandonCall', 'exportRun'];

export interface WorkerState {
  /** Aborts when the worker shuts down. */
  shutdown: AbortSignal;
  /** Until then the worker takes orders and keeps the books, but starts no agent and no test. */
  onDuty: Promise<void>;
}

export interface Claim {
  stateDir: string;
  name: string;
  /** Costly work runs agents or tests. Work that preempts ends whatever holds its claim. */
  kind?: 'costly' | 'preempts';
}

export function onRun(
  run: { config: { state_dir: string } },
  name: string,
  kind?: Claim['kind'],
): Claim {
  return { stateDir: run.config.state_dir, name, kind };
}

export function onSuite({ project, name }: { project: Project; name: string }): Claim {
  return { stateDir: project.stateDir, name, kind: 'costly' };
}

type Work<Input, Output> = (input: Input, scope: Scope) => Promise<Output>;

async function assertRoom(stateDir: string): Promise<void> {
  const { bavail, bsize, blocks } = await statfs(stateDir);
  if (blocks === 0 || bavail * bsize >= LEAST_FREE_BYTES) return;
  throw Object.assign(new Error(`less than 64 MiB is free in ${stateDir}`), { code: 'ENOSPC' });
}

/** Makes activities of plain functions: heartbeats, one attempt at a time, and bounded failures. */
export class Attempts {
  private readonly failures = new Map<string, number>();

  constructor(private readonly worker: WorkerState) {}

  /** For work that holds no claim and starts no process. */
  plain<Input, Output>(work: (input: Input) => Promise<Output>): (input: Input) => Promise<Output> {
    return async (input) => {
      if (input === undefined)
        throw ApplicationFailure.nonRetryable('the input is missing or unsigned');

      const context = Context.current();
      const id = `${context.info.workflowExecution?.runId}/${context.info.activityId}`;
      const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      try {
        const output = await work(input);
        this.failures.delete(id);
        return output;
      } catch (error) {
        throw this.failureFor(id, error, context);
      } finally {
        clearInterval(heartbeat);
      }
    };
  }

  claiming<Input, Output>(
    claimOf: (input: Input) => Claim,
    work: Work<Input, Output>,
  ): (input: Input) => Promise<Output> {
    return this.plain(async (input: Input) => {
      const context = Context.current();
      const { stateDir, name, kind } = claimOf(input);
      if (kind === 'costly') await Promise.race([this.worker.onDuty, context.cancelled]);
      if (kind === 'costly') await assertRoom(stateDir);
      if (kind === 'preempts') await interruptClaim(stateDir, name);

      // A time-out is often a false alarm: the machine slept or starved. The attempt then works
      // on, while its retry waits for the claim and finds the result stored.
      const giveUp = context.cancellationSignal;
      giveUp.addEventListener('abort', () => {
        const why = context.cancellationDetails;
        if (!why?.cancelRequested || why.notFound || why.timedOut) return;
        interruptClaim(stateDir, name).catch(() => {});
      });
      const signals = { giveUp, shutdown: this.worker.shutdown };
      return withClaim(stateDir, name, signals, (scope) => work(input, scope));
    });
  }

  private failureFor(id: string, error: unknown, context: Context): unknown {
    if (context.cancellationDetails?.cancelRequested) return new CancelledFailure('CANCELLED');
    const message = messageOf(error);
    if (context.cancellationSignal.aborted || this.worker.shutdown.aborted) {
      return ApplicationFailure.retryable(message, 'Interrupted');
    }
    if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') {
      const nonRetryable = !BOOKKEEPING.includes(context.info.activityType);
      return ApplicationFailure.create({ message, type: 'DiskFull', nonRetryable });
    }

    const count = this.failures.get(id) ?? 0;
    const seconds = BACKOFF_SECONDS[count];
    const type = error instanceof Error ? error.name : 'Error';
    if (!seconds || error instanceof BadInput || error instanceof Refusal) {
      this.failures.delete(id);
      return ApplicationFailure.nonRetryable(message, type);
    }
    this.failures.set(id, count + 1);
    return ApplicationFailure.create({ message, type, nextRetryDelay: seconds * 1000 });
  }
}

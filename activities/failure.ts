import type { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { BadInput, isDiskFull, messageOf, Refusal } from '../schemas/errors.js';

const BACKOFF_SECONDS = [0.5, 2, 5, 15];

/** A full disk pauses other work. The pause itself needs these, so they are retried until there is space. */
const RETRIED_ON_FULL_DISK = ['record', 'abandonCall', 'exportRun'];

/** The real failures of this activity so far. Temporal keeps the count, in the last heartbeat. */
export function failuresSoFar({ info }: Context): number {
  return typeof info.heartbeatDetails === 'number' ? info.heartbeatDetails : 0;
}

/** What an activity's own error means to Temporal and the workflow. It counts a real failure. */
export function failureFor(error: unknown, context: Context): ApplicationFailure {
  const { activityType } = context.info;
  const message = messageOf(error);
  const type = error instanceof Error ? error.name : 'Error';

  if (isDiskFull(error)) {
    const nonRetryable = !RETRIED_ON_FULL_DISK.includes(activityType);
    return ApplicationFailure.create({ message, type: 'DiskFull', nonRetryable });
  }
  // No pause can be recorded without the journal. The client reports this failure while it lasts.
  if (activityType === 'record') return ApplicationFailure.retryable(message, type);
  if (error instanceof BadInput || error instanceof Refusal) {
    return ApplicationFailure.nonRetryable(message, type);
  }

  const failures = failuresSoFar(context);
  const seconds = BACKOFF_SECONDS[failures];
  if (!seconds) return ApplicationFailure.nonRetryable(message, 'Fault');
  context.heartbeat(failures + 1);
  return ApplicationFailure.create({ message, type, nextRetryDelay: seconds * 1000 });
}

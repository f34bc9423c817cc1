import {
  ApplicationFailure,
  ContinueAsNew,
  DeterminismViolationError,
  TemporalFailure,
  type WorkflowInterceptorsFactory,
} from '@temporalio/workflow';

// Runs inside the workflow bundle. Temporal retries a plain error in workflow code for ever, and the
// run looks alive; here it fails the workflow. The worker's `workflowFailureErrorTypes: ['Error']`
// would also fail it on non-determinism, which going back to the older cih can still fix.

async function failOnError<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const temporalErrors = [TemporalFailure, ContinueAsNew, DeterminismViolationError];
    if (temporalErrors.some((kind) => error instanceof kind)) throw error;
    throw ApplicationFailure.fromError(error, { nonRetryable: true });
  }
}

export const interceptors: WorkflowInterceptorsFactory = () => ({
  inbound: [
    {
      execute: (input, next) => failOnError(() => next(input)),
      handleSignal: (input, next) => failOnError(() => next(input)),
      handleUpdate: (input, next) => failOnError(() => next(input)),
    },
  ],
});

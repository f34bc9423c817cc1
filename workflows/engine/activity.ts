import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  proxyActivities,
} from '@temporalio/workflow';
import type { Activities } from '../../activities/index.js';
import { clip } from '../../rules/text.js';
import type { SuiteSettings } from '../../schemas/suite.js';

/**
 * Temporal retries without limit, since a dead worker or a sleeping machine must use up no attempt.
 * The activity itself counts its real failures, and stops the retries after a few.
 */
export function activity<Name extends keyof Activities>(
  name: Name,
  summary: string,
  seconds = 1800,
): Activities[Name] {
  return proxyActivities<Activities>({
    summary: clip(summary, 150),
    startToCloseTimeout: Math.ceil(seconds) * 1000,
    heartbeatTimeout: '5s',
    retry: { initialInterval: '250ms', maximumInterval: '2s' },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  })[name] as Activities[Name];
}

/** An outer bound on a step that runs the suite several times, each under its own time-out. */
export function suiteSeconds(config: SuiteSettings): number {
  return 20 * config.test_timeout + 1800;
}

export function failureType(error: unknown): string | null {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  return cause instanceof ApplicationFailure ? (cause.type ?? null) : null;
}

/** The message of the innermost cause, which says more than "Activity task failed". */
export function rootMessage(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause instanceof Error ? rootMessage(error.cause) : clip(error.message, 8000);
}

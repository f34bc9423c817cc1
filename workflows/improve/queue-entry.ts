import type { Stacked } from '../../activities/index.js';
import type { Assignment, ProvenChange } from '../../schemas/improve/state.js';

/** A change in the merge queue. */
export interface QueueEntry {
  work: Assignment;
  proven: ProvenChange;
  /** Its last rebase, which is valid only while the entries in front lead to `onto`. */
  stack: (Stacked & { onto: string }) | null;
}

export interface Forecast {
  /** Where the branch will be if every change that fits lands. */
  tip: string;
  /** Whether one more suite may run beside theirs. */
  hasCapacity: boolean;
}

/** The state after these entries. Null while one of them still has to be rebased. */
export function forecastAfter(
  entries: QueueEntry[],
  head: string,
  mostSuites: number | null,
): Forecast | null {
  let forecast = { tip: head, hasCapacity: true };
  let suites = 0;
  for (const { stack } of entries) {
    if (stack?.onto !== forecast.tip) return null;
    if (stack.kind !== 'clean') continue;
    forecast = { tip: stack.commit, hasCapacity: ++suites < (mostSuites ?? stack.cores ?? 1) };
  }
  return forecast;
}

import type { Stacked } from '../../activities/index.js';
import type { Assignment, ProvenChange } from '../../schemas/run-state.js';

/** A change in the merge queue. */
export interface QueueEntry {
  work: Assignment;
  proven: ProvenChange;
  /** Its last stacking, which holds only while the branch is bound for `onto`. */
  stack: (Stacked & { onto: string }) | null;
}

export interface Outlook {
  /** Where the branch will be if every change that fits lands. */
  tip: string;
  /** Whether their suites leave room for one more. */
  room: boolean;
}

/** What lies behind these places. Null while one of them has yet to be stacked, or stacked again. */
export function behind(
  places: QueueEntry[],
  head: string,
  mostSuites: number | null,
): Outlook | null {
  let outlook = { tip: head, room: true };
  let suites = 0;
  for (const { stack } of places) {
    if (stack?.onto !== outlook.tip) return null;
    if (stack.kind !== 'clean') continue;
    outlook = { tip: stack.commit, room: ++suites < (mostSuites ?? stack.cores ?? 1) };
  }
  return outlook;
}

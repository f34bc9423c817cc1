import type { JournalEvent } from '../../schemas/events.js';
import { jobOf } from '../../schemas/job-of.js';
import type { RunView } from '../../schemas/view.js';
import { stateOfJob } from '../jobs.js';
import { type Iteration, iterationOf } from './iteration.js';
import { inOrder } from './order.js';
import { foldRun } from './run.js';

/** Folds events as they arrive, in any order. Only the iterations that they touch are refolded. */
export class Fold {
  private readonly ids = new Set<string>();
  private readonly events = new Map<number | null, JournalEvent[]>();
  private readonly iterations = new Map<number, Iteration>();

  has(event: JournalEvent): boolean {
    return this.ids.has(event.id);
  }

  add(events: Iterable<JournalEvent>): this {
    for (const event of events) {
      if (this.has(event)) continue;
      this.ids.add(event.id);

      const group = this.events.get(event.iteration) ?? [];
      group.push(event);
      this.events.set(event.iteration, group);
      if (event.iteration !== null) this.iterations.delete(event.iteration);
      // Every iteration can depend on the config that the start holds.
      if (event.type === 'run_started') this.iterations.clear();
    }
    return this;
  }

  /** Null until the run has started. */
  view(): RunView | null {
    for (const [number, events] of this.events) {
      if (number === null || this.iterations.has(number)) continue;
      this.iterations.set(number, iterationOf(number, events));
    }
    const own = inOrder(this.events.get(null) ?? []);
    const iterations = [...this.iterations.values()].sort((a, b) => a.number - b.number);
    const run = foldRun(own, iterations);
    if (!run) return null;

    const job = jobOf(run.config);
    return { ...run, job, ...stateOfJob(job).fold(own, iterations, run) } as RunView;
  }
}

export function fold(events: Iterable<JournalEvent>): RunView | null {
  return new Fold().add(events).view();
}

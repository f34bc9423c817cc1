import type { JournalEvent } from '../../schemas/events.js';
import type { IterationView, RunView } from '../../schemas/view.js';
import { foldImprove } from './improve.js';
import { foldIteration } from './iteration.js';
import { OptimizeFold } from './optimize.js';
import { inOrder } from './order.js';
import { foldRun } from './run.js';
import { foldTicket } from './ticket.js';

/** Folds events as they arrive, in any order. Only the iterations that they touch are refolded. */
export class Fold {
  private readonly ids = new Set<string>();
  private readonly events = new Map<number | null, JournalEvent[]>();
  private readonly iterations = new Map<number, IterationView>();
  private readonly optimize = new OptimizeFold();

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
      this.optimize.notice(event);
    }
    return this;
  }

  /** Null until the run has started. */
  view(): RunView | null {
    for (const [number, events] of this.events) {
      if (number === null || this.iterations.has(number)) continue;
      this.iterations.set(number, foldIteration(number, events));
    }
    const own = inOrder(this.events.get(null) ?? []);
    const iterations = [...this.iterations.values()].sort((a, b) => a.number - b.number);
    const run = foldRun(own, iterations);
    if (!run) return null;

    const { config } = run;
    if (!('job' in config)) return foldImprove({ ...run, config }, own, iterations);
    if (config.job === 'optimize') {
      const numbers = iterations.map(({ number }) => number);
      const eventsOf = (number: number): JournalEvent[] => this.events.get(number) ?? [];
      return this.optimize.view({ ...run, config }, own, numbers, eventsOf);
    }
    // Each iteration of a ticket takes a person's decision, so there are few events.
    return foldTicket({ ...run, config }, inOrder([...this.events.values()].flat()));
  }
}

export function fold(events: Iterable<JournalEvent>): RunView | null {
  return new Fold().add(events).view();
}

import { CancellationScope, condition, patched, workflowInfo } from '@temporalio/workflow';
import { clip } from '../../rules/text.js';
import { eventSummary } from '../../rules/web-ui.js';
import type { EventBody, JournalEvent } from '../../schemas/events.js';
import { activity, rootMessage } from './activity.js';

export interface EventScope {
  iteration: number | null;
  team: string | null;
}

export const WHOLE_RUN: EventScope = { iteration: null, team: null };

/** Writes to the journal. Events are buffered, and written in the background. */
export class Recorder {
  private pending: JournalEvent[] = [];
  private writing = false;
  private latest = 0;
  private hasFailed = false;

  constructor(
    private readonly stateDir: string,
    private readonly counter: { eventCount: number },
    private readonly onEvent?: (event: JournalEvent) => void,
  ) {}

  /** Returns the event's time. */
  add(scope: EventScope, body: EventBody): string {
    // The fold orders by time, so time must not run backwards with the machine's clock.
    this.latest = Math.max(this.latest, Date.now());
    const at = new Date(this.latest).toISOString();
    const id = `${workflowInfo().workflowId}#${++this.counter.eventCount}`;

    // Copied, because the workflow keeps changing its own objects.
    const event: JournalEvent = JSON.parse(JSON.stringify({ id, at, ...scope, ...body }));
    this.pending.push(event);
    this.onEvent?.(event);
    if (!this.writing) void CancellationScope.nonCancellable(() => this.write());
    return at;
  }

  get idle(): boolean {
    return !this.writing;
  }

  flush(): Promise<void> {
    return CancellationScope.nonCancellable(() => condition(() => this.idle));
  }

  private async write(): Promise<void> {
    this.writing = true;
    // Lets the rest of this step add its events to the same batch.
    await Promise.resolve();

    while (this.pending.length > 0) {
      const events = this.pending.splice(0, batchSize(this.pending));
      const summary = events.map(eventSummary).join(', ');
      const record = activity('record', summary);
      const trouble = await record({ stateDir: this.stateDir, events }).catch((error) => ({
        problem: rootMessage(error),
      }));
      if (trouble) this.noteFailure(trouble.problem);
    }
    this.writing = false;
  }

  /** The events are in history already, so the export can make up for the failed write. */
  private noteFailure(problem: string): void {
    if (this.hasFailed || !patched('note-failed-write')) return;
    this.hasFailed = true;
    const text = `The state files are out of date until cih export can rebuild them: ${clip(problem, 1000)}`;
    this.add(WHOLE_RUN, { type: 'noted', text });
  }
}

/** Keeps a batch well under Temporal's limit on a payload. */
function batchSize(events: JournalEvent[]): number {
  let size = 0;
  const over = events.findIndex((event) => {
    size += JSON.stringify(event).length;
    return size > 400_000;
  });
  return over === -1 ? events.length : Math.max(1, over);
}

import {
  type Caption,
  improveCaption,
  standingAfter,
  type TeamLine,
} from '../../rules/captions.js';
import { endingOf } from '../../rules/ending.js';
import { expired, inPlay } from '../../rules/ledger.js';
import { whyRefused } from '../../rules/orders.js';
import type { RunEvent } from '../../schemas/events.js';
import type { LedgerEntry } from '../../schemas/ledger.js';
import type { ImproveOrder, Order } from '../../schemas/orders.js';
import type { Ending, RunState } from '../../schemas/run-state.js';
import { activity } from '../activity.js';
import { pausingIfPatched, pausingOnFault } from '../obstacles.js';
import { Shift } from '../shift.js';
import { iterate } from './iteration.js';
import { prepare } from './set-up.js';

export class ImproveShift extends Shift<RunState> {
  /** For each team at work, the way to cancel it. */
  readonly teams = new Map<string, () => void>();
  private readonly teamLines = new Map<string, TeamLine>();
  private readonly unshelved = new Map<string, LedgerEntry>();

  constructor(state: RunState) {
    super(state);
    for (const entry of state.unshelved ?? []) this.unshelved.set(entry.fp, entry);
    delete state.unshelved;
  }

  prepare(): Promise<void> {
    return prepare(this);
  }

  iterate(): Promise<void> {
    return iterate(this);
  }

  ending(): Ending | null {
    return endingOf(this.state, Date.now());
  }

  protected caption(): Caption {
    return improveCaption(this.state, this.teamLines);
  }

  protected override notice(event: RunEvent): void {
    const standing = standingAfter(event);
    if (event.team && standing) {
      const title =
        event.type === 'team_started' ? event.title : this.teamLines.get(event.team)?.title;
      this.teamLines.set(event.team, { title: title ?? '', standing });
    }
    super.notice(event);
  }

  override get atWork(): string[] {
    return [...this.teams.keys()];
  }

  override whyRefused(order: Order): string | null {
    return whyRefused(order, this.state, { teamsAtWork: this.atWork, ledger: this.state.ledger });
  }

  override follow(order: ImproveOrder): string {
    switch (order.type) {
      case 'focus':
        this.reconfigure({ focus_areas: order.areas });
        return `The next audit looks at: ${order.areas.join(', ') || 'anything'}.`;
      case 'cancel_team':
        this.teams.get(order.team)?.();
        return `Team ${order.team} is cancelled.`;
      case 'drop': {
        const entry = this.state.ledger[order.fp];
        if (entry) this.updateLedger([expired(entry, 'It was dropped by hand.')]);
        return `Opportunity ${order.fp} gets no further team.`;
      }
    }
  }

  updateLedger(entries: LedgerEntry[]): void {
    if (entries.length === 0) return;
    for (const entry of entries) {
      this.state.ledger[entry.fp] = entry;
      this.unshelved.set(entry.fp, entry);
    }
    this.tell({ type: 'ledger_changed', entries });
  }

  /** Brings entries that are out of play back from the shelf, for this iteration. */
  async recall(fps: string[]): Promise<void> {
    const { ledger, run } = this.state;
    const unknown = fps.filter((fp) => !Object.hasOwn(ledger, fp));
    if (unknown.length === 0) return;

    const read = activity('recallEntries', 'look opportunities up in the ledger');
    const entries = await pausingIfPatched(this.desk, () =>
      read({ stateDir: run.config.state_dir, fps: unknown }),
    );
    for (const entry of entries) ledger[entry.fp] ??= entry;
  }

  override get shelved(): boolean {
    return this.unshelved.size === 0;
  }

  /** Writes changed entries to the shelf, and lets go of those that are out of play. */
  override async shelve(): Promise<void> {
    const { state } = this;
    const { state_dir: stateDir, value_threshold } = state.run.config;

    while (!this.shelved) {
      const entries = [...this.unshelved.values()];
      this.unshelved.clear();
      const write = activity('shelveEntries', 'store the ledger');
      try {
        await pausingOnFault(this.desk, () => write({ stateDir, entries }));
      } catch (error) {
        state.unshelved = [...entries, ...this.unshelved.values()];
        throw error;
      }
    }
    if (state.phase.kind !== 'teams') state.ledger = inPlay(state.ledger, value_threshold);
  }
}

import { patched } from '@temporalio/workflow';
import { initialState } from '../../rules/engine.js';
import { endingOf } from '../../rules/improve/ending.js';
import { activeEntries, MOST_ACTIVE, markExpired } from '../../rules/improve/ledger.js';
import { improveDetails, teamStageAfter } from '../../rules/improve/web-ui.js';
import { whyRefused } from '../../rules/orders.js';
import type { ChildSummary, JobDetails } from '../../rules/web-ui.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import type { ImprovePhase, ImproveState } from '../../schemas/improve/state.js';
import type { ImproveOrder, Order } from '../../schemas/orders.js';
import type { Ending } from '../../schemas/run-state.js';
import { activity } from '../engine/activity.js';
import { JobExecution } from '../engine/job-execution.js';
import { pausingIfPatched, pausingOnFault } from '../engine/pause-on-fault.js';

export const NO_FAILED_AUDITS = { inARow: 0, lastReason: '' };

export class ImproveExecution extends JobExecution<ImproveState> {
  /** False in an execution that an earlier release began, which makes one audit and queues no charters. */
  readonly plansAudits = patched('plan-audits');
  /** The function that cancels each running team. */
  readonly teams = new Map<string, () => void>();
  private readonly teamSummaries = new Map<string, ChildSummary>();
  private readonly unstored = new Map<string, LedgerEntry>();

  static initialState(run: ImproveState['run']): ImproveState {
    return {
      ...initialState(run, Date.now()),
      phase: { kind: 'finished' },
      ledger: {},
      dryStreak: 0,
      failedAudits: NO_FAILED_AUDITS,
      auditCalls: 0,
      teamsStarted: 0,
    };
  }

  /** An iteration whose audit failed has done nothing, so it is run again. */
  static resumedState(state: ImproveState): ImproveState {
    const phase: ImprovePhase = state.failedAudits.inARow > 0 ? { kind: 'audit' } : state.phase;
    return { ...state, phase, failedAudits: NO_FAILED_AUDITS };
  }

  constructor(state: ImproveState) {
    super(state, { reviewsChanges: true });
    for (const entry of state.unshelved ?? []) this.unstored.set(entry.fp, entry);
    delete state.unshelved;
  }

  ending(): Ending | null {
    return endingOf(this.state, Date.now());
  }

  protected describe(): JobDetails {
    return improveDetails(this.state, this.teamSummaries);
  }

  protected override onEvent(event: JournalEvent): void {
    const status = teamStageAfter(event);
    if (event.team && status) {
      const title =
        event.type === 'team_started' ? event.title : this.teamSummaries.get(event.team)?.title;
      this.teamSummaries.set(event.team, { title: title ?? '', status: status });
    }
    super.onEvent(event);
  }

  override get activeChildren(): string[] {
    return [...this.teams.keys()];
  }

  override whyRefused(order: Order): string | null {
    return whyRefused(order, this.state, {
      runningTeams: this.activeChildren,
      ledger: this.state.ledger,
    });
  }

  override applyJobOrder(order: ImproveOrder): string {
    switch (order.type) {
      case 'focus':
        this.reconfigure({ focus_areas: order.areas });
        return `The next audit looks at: ${order.areas.join(', ') || 'anything'}.`;
      case 'cancel_team':
        this.teams.get(order.team)?.();
        return `Team ${order.team} is cancelled.`;
      case 'drop': {
        const entry = this.state.ledger[order.fp];
        if (entry) this.updateLedger([markExpired(entry, 'It was dropped by hand.')]);
        return `Opportunity ${order.fp} gets no further team.`;
      }
    }
  }

  updateLedger(entries: LedgerEntry[]): void {
    if (entries.length === 0) return;
    for (const entry of entries) {
      this.state.ledger[entry.fp] = entry;
      this.unstored.set(entry.fp, entry);
    }
    this.record({ type: 'ledger_changed', entries });
  }

  /** Loads stored entries that the workflow no longer carries, for this iteration. */
  async loadEntries(fps: string[]): Promise<void> {
    const { ledger, run } = this.state;
    const unknown = fps.filter((fp) => !Object.hasOwn(ledger, fp));
    if (unknown.length === 0) return;

    const read = activity('recallEntries', 'look opportunities up in the ledger');
    const entries = await pausingIfPatched(this.scheduler, () =>
      read({ stateDir: run.config.state_dir, fps: unknown }),
    );
    for (const entry of entries) ledger[entry.fp] ??= entry;
  }

  /** Takes in stored entries for which there is room again. */
  async refillLedger(): Promise<void> {
    const { ledger, run } = this.state;
    const { state_dir: stateDir, value_threshold: threshold } = run.config;
    const read = activity('recallActiveEntries', 'look for open opportunities in the ledger');
    const entries = await pausingOnFault(this.scheduler, () => read({ stateDir, threshold }));
    for (const entry of entries) ledger[entry.fp] ??= entry;
    this.state.hasMoreStored = entries.length >= MOST_ACTIVE;
  }

  override get isStored(): boolean {
    return this.unstored.size === 0;
  }

  /** Stores the changed entries, and drops from the state those that can get no team. */
  override async store(): Promise<void> {
    const { state } = this;
    const { state_dir: stateDir, value_threshold } = state.run.config;

    while (!this.isStored) {
      const entries = [...this.unstored.values()];
      this.unstored.clear();
      const write = activity('shelveEntries', 'store the ledger');
      try {
        await pausingOnFault(this.scheduler, () => write({ stateDir, entries }));
      } catch (error) {
        state.unshelved = [...entries, ...this.unstored.values()];
        throw error;
      }
    }
    if (state.phase.kind === 'teams') return;
    state.ledger = activeEntries(state.ledger, value_threshold);
    if (Object.keys(state.ledger).length >= MOST_ACTIVE) state.hasMoreStored = true;
  }
}

import { initialState } from '../../rules/engine.js';
import { endingOf } from '../../rules/ticket/ending.js';
import type { JobDetails } from '../../rules/web-ui.js';
import type { Ending } from '../../schemas/run-state.js';
import type { TicketState } from '../../schemas/ticket/state.js';
import { JobExecution } from '../engine/job-execution.js';

export class TicketExecution extends JobExecution<TicketState> {
  static initialState(run: TicketState['run']): TicketState {
    return {
      ...initialState(run, Date.now()),
      iteration: 1,
      phase: { kind: 'research' },
      compileCommand: null,
      rejections: [],
      objection: null,
      rejectedPlan: null,
      counts: { calls: 0, researches: 0, changes: 0, refusals: 0, checkpoints: 0 },
    };
  }

  static resumedState(state: TicketState): TicketState {
    return { ...state, counts: { ...state.counts, refusals: 0 } };
  }

  ending(): Ending | null {
    return endingOf(this.state, Date.now());
  }

  protected describe(): JobDetails {
    const { phase, run } = this.state;
    const facts: JobDetails['facts'] = [
      ['Ticket', run.config.ticket.title],
      ['Repo', run.config.target_repo],
    ];
    return { stage: phase.kind, facts, heading: '', children: new Map() };
  }
}

import { ApplicationFailure } from '@temporalio/workflow';
import { initialState } from '../../rules/engine.js';
import { endingOf, isResearchDone } from '../../rules/ticket.js';
import type { JobDetails } from '../../rules/web-ui.js';
import type { Ending } from '../../schemas/run-state.js';
import type { TicketConfig } from '../../schemas/ticket/config.js';
import type { TicketPhase, TicketState } from '../../schemas/ticket/state.js';
import { activity, suiteSeconds } from '../engine/activity.js';
import { NoAnswer, OutOfBudget } from '../engine/ask.js';
import { JobExecution } from '../engine/job-execution.js';
import { pausingInSetUp } from '../engine/pause-on-fault.js';
import { type JobInput, type JobRules, type RunResult, runJob } from '../engine/run-job.js';
import { applyChange, awaitChangeApproval, awaitPlanApproval } from './checkpoints.js';
import { develop } from './develop.js';
import { research } from './research.js';

class TicketShift extends JobExecution<TicketState> {
  async prepare(): Promise<void> {
    const { state } = this;
    const check = activity(
      'prepareTicket',
      'clone and check the set-up',
      suiteSeconds(state.run.config),
    );
    const ready = this.accept(await pausingInSetUp(this.scheduler, () => check(state.run)));
    state.run = { ...state.run, testCommand: ready.testCommand };
    state.compileCommand = ready.compileCommand;
    state.prepared = true;
  }

  async iterate(): Promise<void> {
    try {
      this.state.phase = await this.nextPhase(this.state.phase);
    } catch (error) {
      if (error instanceof NoAnswer) {
        throw ApplicationFailure.nonRetryable(
          `No answer came, and cih resume asks again: ${error.message}`,
        );
      }
      if (!(error instanceof OutOfBudget)) throw error;
      this.state.starved = true;
    }
    // `cih ticket full` may go on from here, with settings of its own and the checks that research skips.
    if (isResearchDone(this.state)) this.state.prepared = false;
  }

  private nextPhase(phase: TicketPhase): Promise<TicketPhase> | TicketPhase {
    switch (phase.kind) {
      case 'research':
        return research(this);
      case 'plan-checkpoint':
        return awaitPlanApproval(this, phase);
      case 'develop':
        return develop(this, phase);
      case 'change-checkpoint':
        return awaitChangeApproval(this, phase);
      case 'apply':
        return applyChange(this, phase);
      case 'applied':
        return phase;
    }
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

const RULES: JobRules<TicketState> = {
  first: (run) => ({
    ...initialState(run, Date.now()),
    iteration: 1,
    phase: { kind: 'research' },
    compileCommand: null,
    rejections: [],
    objection: null,
    rejectedPlan: null,
    counts: { calls: 0, researches: 0, changes: 0, refusals: 0, checkpoints: 0 },
  }),
  again: (state) => ({ ...state, counts: { ...state.counts, refusals: 0 } }),
  shift: (state) => new TicketShift(state),
};

/** The third job: research, a person's approval, code, a second approval, and only then the checkout. */
export function ticket(input: JobInput<TicketConfig, TicketState>): Promise<RunResult> {
  return runJob(RULES, input);
}

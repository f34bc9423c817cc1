import { ApplicationFailure, CancellationScope, isCancellation } from '@temporalio/workflow';
import { withFeedback } from '../../rules/improve/assignment.js';
import { checkpointHash } from '../../rules/ticket/checkpoint-hash.js';
import { isResearchDone } from '../../rules/ticket/ending.js';
import type { Decision } from '../../schemas/orders.js';
import { projectOf } from '../../schemas/project.js';
import type { TicketConfig } from '../../schemas/ticket/config.js';
import type { PhaseOf, TicketPhase, TicketState } from '../../schemas/ticket/state.js';
import { activity, failureType, suiteSeconds } from '../engine/activity.js';
import { NoAnswer, OutOfBudget } from '../engine/ask.js';
import { pausingInSetUp, pausingOnFault } from '../engine/pause-on-fault.js';
import { type JobInput, type RunResult, runJob } from '../engine/run-job.js';
import type { PauseCause } from '../engine/scheduler.js';
import { askAgent } from './ask-agent.js';
import { develop } from './develop.js';
import { TicketExecution } from './execution.js';

/** Research, a person's approval, code, a second approval, and only then a write to the checkout. */
export function ticket(input: JobInput<TicketConfig, TicketState>): Promise<RunResult> {
  return runJob(TicketExecution, { prepare, iterate }, input);
}

async function prepare(execution: TicketExecution): Promise<void> {
  const { state } = execution;
  const seconds = suiteSeconds(state.run.config);
  const check = activity('prepareTicket', 'clone and check the set-up', seconds);
  const ready = execution.accept(await pausingInSetUp(execution.scheduler, () => check(state.run)));
  state.run = { ...state.run, testCommand: ready.testCommand };
  state.compileCommand = ready.compileCommand;
  state.prepared = true;
}

/** Runs one phase. Each phase returns the next. */
async function iterate(execution: TicketExecution): Promise<void> {
  try {
    execution.state.phase = await runPhase(execution, execution.state.phase);
  } catch (error) {
    if (error instanceof NoAnswer) {
      const message = `No answer came, and cih resume asks again: ${error.message}`;
      throw ApplicationFailure.nonRetryable(message);
    }
    if (!(error instanceof OutOfBudget)) throw error;
    execution.state.starved = true;
  }
  // `cih ticket full` may resume from here, with its own settings and the checks that research skips.
  if (isResearchDone(execution.state)) execution.state.prepared = false;
}

function runPhase(
  execution: TicketExecution,
  phase: TicketPhase,
): Promise<TicketPhase> | TicketPhase {
  switch (phase.kind) {
    case 'research':
      return research(execution);
    case 'plan-checkpoint':
      return awaitPlanApproval(execution, phase);
    case 'develop':
      return develop(execution, phase);
    case 'change-checkpoint':
      return awaitChangeApproval(execution, phase);
    case 'apply':
      return applyChange(execution, phase);
    case 'applied':
      return phase;
  }
}

async function research(execution: TicketExecution): Promise<TicketPhase> {
  const { state, scheduler } = execution;
  const { run, rejections, counts } = state;

  execution.record({ type: 'step_entered', step: 'consult' });
  const consult = activity('consultSources', 'ask the servers and the memory');
  const { sources, listing } = await pausingOnFault(scheduler, () =>
    consult({ run, feedback: rejections }),
  );

  execution.record({ type: 'step_entered', step: 'research' });
  const { answer } = await askAgent(execution, {
    role: 'researcher',
    attempt: counts.researches + 1,
    feedback: rejections,
    facts: { ticket: run.config.ticket, sources, rejected_plan: state.rejectedPlan },
  });
  counts.researches++;

  // The harness lists the sources itself, so that no agent can hide a server that was down.
  const found = { findings: `${answer.findings.trimEnd()}\n\n${listing}`, plan: answer.plan };
  execution.record({ type: 'researched', research: found });
  return { kind: 'plan-checkpoint', research: found };
}

async function awaitPlanApproval(
  execution: TicketExecution,
  phase: PhaseOf<'plan-checkpoint'>,
): Promise<TicketPhase> {
  const { state } = execution;
  const { research } = phase;
  const decision = await decisionOn(execution, research, { reason: 'plan_approval', detail: '' });
  if (!decision) return phase;

  if (decision.type === 'reject') {
    state.rejectedPlan = research.plan;
    return { kind: 'research' };
  }
  state.rejections = [];
  state.rejectedPlan = null;
  state.iteration++;
  return { kind: 'develop', research, change: null };
}

async function awaitChangeApproval(
  execution: TicketExecution,
  phase: PhaseOf<'change-checkpoint'>,
): Promise<TicketPhase> {
  const { research, proposal, refusal } = phase;
  const decision = await decisionOn(execution, proposal, {
    reason: 'change_approval',
    detail: refusal ?? '',
  });
  if (!decision) return phase;
  execution.state.summary = proposal.summary;
  return decision.type === 'reject'
    ? { kind: 'develop', research, change: null }
    : { kind: 'apply', research, proposal };
}

const STOPPED_FIRST =
  'The run was stopped before the whole change was written. Approve it again to finish.';

/** If the user's own edits conflict with it, the same change waits for approval again. */
async function applyChange(
  execution: TicketExecution,
  { research, proposal }: PhaseOf<'apply'>,
): Promise<TicketPhase> {
  const { base, commit } = proposal;
  execution.record({ type: 'step_entered', step: 'apply' });

  const write = activity('applyChange', 'write the change to the checkout');
  const request = { project: projectOf(execution.state.run), base, commit };
  let result: Awaited<ReturnType<typeof write>>;
  try {
    result = await CancellationScope.nonCancellable(() =>
      pausingOnFault(execution.scheduler, () => write(request)),
    );
  } catch (error) {
    if (!isCancellation(error) && failureType(error) !== 'Stopped') throw error;
    result = { kind: 'conflict', reason: STOPPED_FIRST };
  }

  if (result.kind === 'conflict') {
    execution.record({ type: 'apply_refused', reason: result.reason });
    return { kind: 'change-checkpoint', research, proposal, refusal: result.reason };
  }
  execution.record({ type: 'applied', files: result.files });
  return { kind: 'applied' };
}

/** Null if the run is told to stop first. */
async function decisionOn(
  { state, scheduler }: TicketExecution,
  shown: object,
  wait: PauseCause,
): Promise<Decision | null> {
  const hash = checkpointHash(state.run.id, state.counts.checkpoints, shown);
  const decision = await scheduler.awaitDecision({ ...wait, hash });
  if (decision?.type === 'reject') {
    state.rejections = withFeedback(state.rejections, decision.feedback);
    state.counts.checkpoints++;
    state.iteration++;
  }
  return decision;
}

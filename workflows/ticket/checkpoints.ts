import { CancellationScope, isCancellation } from '@temporalio/workflow';
import { withFeedback } from '../../rules/assignment.js';
import { checkpointHash } from '../../rules/ticket.js';
import type { Decision } from '../../schemas/orders.js';
import { projectOf } from '../../schemas/project.js';
import type { TicketPhase } from '../../schemas/ticket/state.js';
import { activity, failureType } from '../engine/activity.js';
import { pausingOnFault } from '../engine/pause-on-fault.js';
import type { Obstacle } from '../engine/scheduler.js';
import type { TicketExecution } from './turn.js';

type At<Kind> = Extract<TicketPhase, { kind: Kind }>;

const STOPPED_FIRST =
  'The run was stopped before the whole change was written. Approve it again to finish.';

/** Null if the run is told to stop first. */
async function decisionOn(
  { state, scheduler }: TicketExecution,
  shown: object,
  wait: Obstacle,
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

export async function awaitPlanApproval(
  execution: TicketExecution,
  phase: At<'plan-checkpoint'>,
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

export async function awaitChangeApproval(
  execution: TicketExecution,
  phase: At<'change-checkpoint'>,
): Promise<TicketPhase> {
  const { research, proposal, refusal } = phase;
  const decision = await decisionOn(execution, proposal, {
    reason: 'change_approval',
    detail: refusal ?? '',
  });
  if (!decision) return phase;
  return decision.type === 'reject'
    ? { kind: 'develop', research, change: null }
    : { kind: 'apply', research, proposal };
}

/** Where the user's own edits are in the way, the same change waits for approval again. */
export async function applyChange(
  execution: TicketExecution,
  { research, proposal }: At<'apply'>,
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

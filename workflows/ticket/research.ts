import type { TicketPhase } from '../../schemas/ticket/state.js';
import { activity } from '../engine/activity.js';
import { pausingOnFault } from '../engine/pause-on-fault.js';
import { type TicketExecution, turn } from './turn.js';

export async function research(execution: TicketExecution): Promise<TicketPhase> {
  const { state, scheduler } = execution;
  const { run, rejections, counts } = state;

  execution.record({ type: 'step_entered', step: 'consult' });
  const consult = activity('consultSources', 'ask the servers and the memory');
  const { sources, listing } = await pausingOnFault(scheduler, () =>
    consult({ run, feedback: rejections }),
  );

  execution.record({ type: 'step_entered', step: 'research' });
  const { answer } = await turn(execution, {
    role: 'researcher',
    attempt: counts.researches + 1,
    feedback: rejections,
    facts: { ticket: run.config.ticket, sources, rejected_plan: state.rejectedPlan },
  });
  counts.researches++;

  // The harness lists the sources itself, so that no agent can pass over a server that was down.
  const found = { findings: `${answer.findings.trimEnd()}\n\n${listing}`, plan: answer.plan };
  execution.record({ type: 'researched', research: found });
  return { kind: 'plan-checkpoint', research: found };
}

import type { TicketPhase } from '../../schemas/ticket/state.js';
import { activity } from '../activity.js';
import { pausingOnFault } from '../obstacles.js';
import { type TicketShift, turn } from './turn.js';

export async function research(shift: TicketShift): Promise<TicketPhase> {
  const { state, desk } = shift;
  const { run, rejections, counts } = state;

  shift.tell({ type: 'step_entered', step: 'consult' });
  const consult = activity('consultSources', 'ask the servers and the memory');
  const { sources, listing } = await pausingOnFault(desk, () =>
    consult({ run, feedback: rejections }),
  );

  shift.tell({ type: 'step_entered', step: 'research' });
  const { answer } = await turn(shift, {
    role: 'researcher',
    attempt: counts.researches + 1,
    feedback: rejections,
    facts: { ticket: run.config.ticket, sources, rejected_plan: state.rejectedPlan },
  });
  counts.researches++;

  // The harness lists the sources itself, so that no agent can pass over a server that was down.
  const found = { findings: `${answer.findings.trimEnd()}\n\n${listing}`, plan: answer.plan };
  shift.tell({ type: 'researched', research: found });
  return { kind: 'plan-checkpoint', research: found };
}

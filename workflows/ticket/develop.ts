import { ApplicationFailure } from '@temporalio/workflow';
import { clip } from '../../rules/text.js';
import { projectOf } from '../../schemas/project.js';
import type { DraftChange } from '../../schemas/run-state.js';
import type { TicketPhase } from '../../schemas/ticket/state.js';
import type { Proof, Verdict } from '../../schemas/verdict.js';
import { activity, suiteSeconds } from '../engine/activity.js';
import { pausingOnFault, withSuite } from '../engine/pause-on-fault.js';
import { type TicketExecution, turn } from './turn.js';

type Developing = Extract<TicketPhase, { kind: 'develop' }>;

/** One try of the executor. It reaches the person only if it compiles. */
export async function develop(execution: TicketExecution, phase: Developing): Promise<TicketPhase> {
  const { state, scheduler } = execution;
  phase.change ??= await execute(execution, phase);

  const { commit, summary } = phase.change;
  const { base } = state.run;
  const inspect = activity('inspectChange', 'read the change');
  const inspected = await pausingOnFault(scheduler, () =>
    inspect({ project: projectOf(state.run), base, commit }),
  );
  if (inspected.kind === 'refused') return refuse(execution, phase, inspected.reason);

  const errors = await compile(execution, commit);
  if (errors !== null) return refuse(execution, phase, errors);

  const { files, diff } = inspected;
  const verdict = await gate(execution, commit);
  const proposal = {
    base,
    commit,
    summary,
    files,
    diff,
    compile_command: state.compileCommand,
    verdict,
  };
  execution.record({ type: 'proposed', proposal });
  state.objection = null;
  state.counts.refusals = 0;
  return { kind: 'change-checkpoint', research: phase.research, proposal, refusal: null };
}

async function execute(execution: TicketExecution, { research }: Developing): Promise<DraftChange> {
  const { state } = execution;
  execution.record({ type: 'step_entered', step: 'develop' });
  const carriedOver = await followCheckout(execution);

  const { answer, commit } = await turn(execution, {
    role: 'executor',
    attempt: state.counts.changes + 1,
    feedback: [...state.rejections, state.objection, carriedOver].filter((point) => point !== null),
    facts: { ticket: state.run.config.ticket, ...research, compile_command: state.compileCommand },
  });
  state.counts.changes++;
  state.head = commit;
  if (answer.gave_up) {
    const why = clip(answer.summary, 4000);
    state.objection = `The last attempt was given up, and the user has asked for another. It said: ${why}`;
    throw ApplicationFailure.nonRetryable(
      `The executor gave up; cih resume tries again, or mend the ticket and start anew. It says: ${why}`,
    );
  }
  return { commit, summary: answer.summary };
}

/** Days can pass at a checkpoint, so work goes on from the user's latest commit. Returns what was lost on the way. */
async function followCheckout(execution: TicketExecution): Promise<string | null> {
  const { state, scheduler } = execution;
  const follow = activity('followCheckout', "take in the user's new commits");
  const { base, draft, conflict } = await pausingOnFault(scheduler, () =>
    follow({ run: state.run, draft: state.head }),
  );
  if (base === state.run.base) return null;

  execution.recordForRun({
    type: 'noted',
    text: `The checkout has moved on, so work goes on from ${base.slice(0, 10)}.`,
  });
  state.run = { ...state.run, base };
  state.head = draft;
  return conflict;
}

/** Returns the errors, or null if there are none. */
async function compile(execution: TicketExecution, commit: string): Promise<string | null> {
  const { run, compileCommand: command } = execution.state;
  if (command === null) return null;

  execution.record({ type: 'step_entered', step: 'compile' });
  const check = activity('compileCheck', 'compile', suiteSeconds(run.config));
  const request = { project: projectOf(run), name: 'ticket/compile', commit, command };
  const result = await withSuite(execution.scheduler, () => check(request));
  return result.kind === 'passed'
    ? null
    : `The compile check failed (${command}):\n${result.errors}`;
}

/** The verdict informs the person, and refuses nothing. An improvement may be a refactoring. */
async function gate(execution: TicketExecution, head: string): Promise<Verdict | null> {
  const { run } = execution.state;
  if (run.testCommand === '') return null;
  execution.record({ type: 'step_entered', step: 'gate' });

  const verdictAs = async (proof: Proof): Promise<Verdict | null> => {
    const judge = activity('judge', `gate: ${proof} proof`, suiteSeconds(run.config));
    const request = { project: projectOf(run), name: 'ticket/gate', base: run.base, head, proof };
    const result = await pausingOnFault(execution.scheduler, () => judge(request));
    if (result.kind === 'judged') return result.verdict;
    execution.recordForRun({
      type: 'noted',
      text: `The suite could not run, so there is no verdict: ${result.cause}`,
    });
    return null;
  };

  const asFix = await verdictAs('fix');
  if (asFix?.proven !== false || run.config.ticket.type !== 'improvement') return asFix;
  const other = await verdictAs(asFix.evidence.test_paths.length > 0 ? 'tests' : 'refactor');
  return other?.proven ? other : asFix;
}

function refuse(execution: TicketExecution, phase: Developing, why: string): TicketPhase {
  const reason = clip(why, 8000);
  execution.record({ type: 'change_refused', reason });
  execution.state.objection = reason;
  execution.state.counts.refusals++;
  return { ...phase, change: null };
}

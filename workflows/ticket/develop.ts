import { ApplicationFailure } from '@temporalio/workflow';
import { clip } from '../../rules/text.js';
import { wholeSummary } from '../../rules/ticket/summary.js';
import { projectOf } from '../../schemas/project.js';
import type { DraftChange } from '../../schemas/run-state.js';
import type { CompileResult } from '../../schemas/ticket/results.js';
import type { PhaseOf, TicketPhase, TicketState } from '../../schemas/ticket/state.js';
import type { Proof, Unrunnable, Verdict } from '../../schemas/verdict.js';
import { activity, suiteSeconds } from '../engine/activity.js';
import { pausingOnFault, withSuite } from '../engine/pause-on-fault.js';
import { askAgent } from './ask-agent.js';
import type { TicketExecution } from './execution.js';

/** One try of the executor. It reaches the person only if it compiles. */
export async function develop(
  execution: TicketExecution,
  phase: PhaseOf<'develop'>,
): Promise<TicketPhase> {
  const { state, scheduler } = execution;
  phase.change ??= await execute(execution, phase);

  const { commit, summary } = phase.change;
  const { base } = state.run;
  const inspect = activity('inspectChange', 'read the change');
  const inspected = await pausingOnFault(scheduler, () =>
    inspect({ project: projectOf(state.run), base, commit }),
  );
  if (inspected.kind === 'refused') return refuse(execution, phase, inspected.reason);

  const compiled = await compile(execution, commit);
  const command = compileCommandOf(state);
  if (compiled.kind === 'failed') {
    return refuse(execution, phase, `The compile check failed (${command}):\n${compiled.errors}`);
  }

  const { files, diff } = inspected;
  const verdict = await gate(execution, commit);
  const proposal = {
    base,
    commit,
    summary,
    files,
    diff,
    compile_command: command,
    ...(compiled.oldErrors !== undefined && { old_compile_errors: compiled.oldErrors }),
    verdict,
  };
  execution.record({ type: 'proposed', proposal });
  state.objection = null;
  state.refused = false;
  state.counts.refusals = 0;
  return { kind: 'change-checkpoint', research: phase.research, proposal, refusal: null };
}

async function execute(
  execution: TicketExecution,
  { research }: PhaseOf<'develop'>,
): Promise<DraftChange> {
  const { state } = execution;
  execution.record({ type: 'step_entered', step: 'develop' });
  const conflict = await followCheckout(execution);
  const { summary, refused, counts } = state;
  // A resume has reset the count, and the user may have repaired the check, so that runs first.
  if (refused && counts.refusals === 0 && conflict === null) {
    return { commit: state.head, summary: summary ?? '' };
  }

  state.refused = false;
  const { answer, commit } = await askAgent(execution, {
    role: 'executor',
    attempt: state.counts.changes + 1,
    feedback: [...state.rejections, state.objection, conflict].filter((point) => point !== null),
    facts: {
      ticket: state.run.config.ticket,
      ...research,
      compile_command: compileCommandOf(state),
      earlier_summary: summary,
    },
    onUnfinished(draft) {
      state.head = draft;
    },
  });
  state.counts.changes++;
  state.head = commit;
  if (answer.gave_up) {
    const why = clip(answer.summary, 4000);
    state.objection = `The last attempt was given up, and the user has asked for another. It said: ${why}`;
    throw ApplicationFailure.nonRetryable(
      `The executor gave up; cih resume tries again, or fix the ticket and start anew. It says: ${why}`,
    );
  }
  return { commit, summary: wholeSummary(summary, answer) };
}

/** Rebases onto the user's latest commit. Returns a description of any conflict. */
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

function compileCommandOf({ run, compileCommand }: TicketState): string | null {
  return run.config.compile_command ?? compileCommand;
}

async function compile(
  execution: TicketExecution,
  commit: string,
): Promise<Exclude<CompileResult, Unrunnable>> {
  const { state, scheduler } = execution;
  if (compileCommandOf(state) === null) return { kind: 'passed' };

  execution.record({ type: 'step_entered', step: 'compile' });
  const check = activity('compileCheck', 'compile', suiteSeconds(state.run.config));
  const request = { project: projectOf(state.run), name: 'ticket/compile', base: state.run.base };
  // The command is read at each try, as the user may correct it while the run is paused.
  return await withSuite(scheduler, () =>
    check({ ...request, commit, command: compileCommandOf(state) ?? '' }),
  );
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

function refuse(execution: TicketExecution, phase: PhaseOf<'develop'>, why: string): TicketPhase {
  const reason = clip(why, 8000);
  execution.record({ type: 'change_refused', reason });
  const { state } = execution;
  state.objection = reason;
  state.summary = phase.change?.summary;
  // A second check of the same attempt uses up no retry.
  if (!state.refused) state.counts.refusals++;
  state.refused = !state.refused;
  return { ...phase, change: null };
}

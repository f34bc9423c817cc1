import {
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  patched,
  workflowInfo,
} from '@temporalio/workflow';
import { deadline, reopenedState } from '../../rules/engine.js';
import type { StoppedReason } from '../../schemas/events.js';
import { jobOf } from '../../schemas/project.js';
import type { Ending, EngineState } from '../../schemas/run-state.js';
import { activity, rootMessage } from './activity.js';
import type { JobExecution } from './job-execution.js';
import { serveChildren } from './scheduler-client.js';
import { Steering } from './steering.js';
import { makeSearchable } from './web-ui.js';

export interface RunResult {
  run_id: string;
  stopped_reason: StoppedReason;
  iterations_run: number;
  branch: string;
  head: string;
  spend_usd: number;
}

/** What sets one job apart from the others. */
export interface JobRules<State extends EngineState> {
  first(run: State['run']): State;
  /** Mends the state of a finished run that is taken up again. */
  again(state: State): State;
  shift(state: State): JobExecution<State>;
}

export type JobInput<Given, State> = Given | { carried: State };

/** One execution of a job's workflow: it runs one iteration, and hands its state to the next. */
export async function runJob<State extends EngineState>(
  job: JobRules<State>,
  input: JobInput<object, State>,
): Promise<RunResult> {
  if (!input || ('carried' in input && !workflowInfo().continuedFromExecutionRunId)) {
    throw ApplicationFailure.nonRetryable(
      'a run starts from a config, signed on the embedded server',
    );
  }
  const steering = new Steering();
  const execution = 'carried' in input ? job.shift(input.carried) : await open(job, input);
  const { state } = execution;
  steering.execution = execution;
  serveChildren(execution.scheduler, () => execution.details.refresh());
  execution.scheduler.announce();

  let failure = await untilHalted(state, async () => {
    if (!state.prepared) await execution.prepare();
    if (execution.ending()) return;
    await execution.iterate();
  });

  const root = CancellationScope.current();
  return CancellationScope.nonCancellable(async () => {
    // Orders keep coming, so the run is at rest only when all three hold at once.
    const isStored = (): boolean => execution.isStored || !canStore;
    const atRest = (): boolean => isStored() && execution.recorder.idle && allHandlersFinished();
    let canStore = true;
    do {
      try {
        if (canStore) await execution.store();
      } catch (error) {
        if (!patched('end-if-unstored')) throw error;
        canStore = false;
        if (!isCancellation(error)) failure ??= { reason: 'failed', detail: rootMessage(error) };
      }
      await condition(() => atRest() || !isStored());
    } while (!atRest());

    // A cancellation from outside, as from the Web UI, is a stop.
    if (root.consideredCancelled) state.stop = 'now';
    const ending = failure ?? execution.ending();
    if (!ending) return continueAsNew({ carried: state });
    steering.closed = true;
    return finish(execution, ending);
  });
}

/** Starts a run from its config, or takes up the finished one that its state folder holds. */
async function open<State extends EngineState>(
  job: JobRules<State>,
  input: object,
): Promise<JobExecution<State>> {
  const check = activity('openRun', 'check the config');
  const { run, carry, notes, searchable } = await CancellationScope.nonCancellable(() =>
    check(input),
  );
  if (searchable) makeSearchable(jobOf(run.config), run.config.target_repo);

  // `openRun` has seen to it that the config and the state folder are this job's.
  const idleMs = carry ? Date.now() - Date.parse(carry.finishedAt) : 0;
  const execution = job.shift(
    carry ? job.again(reopenedState(carry.state as State, run, idleMs)) : job.first(run),
  );
  execution.recordForRun({
    type: 'run_started',
    run_id: run.id,
    job: jobOf(run.config),
    config: run.config,
    base: run.base,
    branch: run.branch,
    previous_execution: carry?.execution ?? null,
  });
  for (const text of notes) execution.recordForRun({ type: 'noted', text });
  return execution;
}

/** Runs `work` until it ends, or a stop or the deadline cuts it short. Returns its failure. */
async function untilHalted(state: EngineState, work: () => Promise<void>): Promise<Ending | null> {
  const scope = new CancellationScope();
  const watch = new CancellationScope();
  watch
    .run(() => stopOrDeadline(state))
    .then(() => scope.cancel())
    .catch(() => {});

  try {
    await scope.run(work);
    return null;
  } catch (error) {
    return scope.consideredCancelled ? null : { reason: 'failed', detail: rootMessage(error) };
  } finally {
    watch.cancel();
  }
}

async function stopOrDeadline(state: EngineState): Promise<void> {
  while (state.stop !== 'now' && Date.now() < deadline(state)) {
    const due = deadline(state);
    const changed = (): boolean => state.stop === 'now' || deadline(state) !== due;
    if (!Number.isFinite(due)) await condition(changed);
    else await condition(changed, Math.ceil(due - Date.now()), { summary: 'until time is up' });
  }
}

async function finish(execution: JobExecution, { reason, detail }: Ending): Promise<RunResult> {
  const { state } = execution;
  const { run, head, prepared } = state;

  const close = activity('closeRun', 'publish the branch and remove the worktrees');
  try {
    const publishes = prepared && run.branch !== '';
    const { privateReason, notes } = await close({ run, head: publishes ? head : null });
    if (publishes)
      execution.recordForRun({ type: 'published', commit: head, private_reason: privateReason });
    for (const text of notes) execution.recordForRun({ type: 'noted', text });
  } catch (error) {
    execution.recordForRun({ type: 'noted', text: `The clean-up failed: ${rootMessage(error)}` });
  }

  const finishedAt = execution.recordForRun({
    type: 'run_finished',
    stopped_reason: reason,
    detail,
  });
  await execution.recorder.flush();

  const carry = { state, execution: workflowInfo().runId, finishedAt };
  await activity('exportRun', 'export history to the state files')({ carry });

  if (reason === 'failed') throw ApplicationFailure.nonRetryable(detail, 'RunFailed');
  return {
    run_id: run.id,
    stopped_reason: reason,
    iterations_run: state.iteration,
    branch: run.branch,
    head,
    spend_usd: state.spend.usd,
  };
}

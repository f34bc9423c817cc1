import { CancellationScope, executeChild } from '@temporalio/workflow';
import { coderPath, iterationName } from '../../rules/names.js';
import { activeCoders, isFree, isPlateau, strategyChanges } from '../../rules/optimize/coders.js';
import { briefFor, feedbackOn, observationOf } from '../../rules/optimize/turn.js';
import { observe, warningFor } from '../../rules/optimize/watchdog.js';
import { escapedMarkdown } from '../../rules/web-ui.js';
import type { Champion } from '../../schemas/optimize/events.js';
import type {
  CoderOutput,
  CoderState,
  CoderTurn,
  OptimizeState,
} from '../../schemas/optimize/state.js';
import { evaluationContextOf } from '../../schemas/project.js';
import { activity } from '../engine/activity.js';
import { childOptions } from '../engine/child.js';
import type { JobExecution } from '../engine/job-execution.js';
import { Mutex } from '../engine/mutex.js';
import { pausingIfPatched } from '../engine/pause-on-fault.js';
import type { coder as coderWorkflow } from './coder.js';
import { judgeEntries } from './judging.js';

export type OptimizeExecution = JobExecution<OptimizeState>;

/** Every coder takes one turn, all at once. What they hand in is judged as it comes. */
export async function runIteration(execution: OptimizeExecution): Promise<void> {
  const { state } = execution;
  state.turns ??= begin(execution);

  const line = new Mutex();
  const outcomes = await Promise.allSettled(
    state.turns.map((turn) => seeThrough(execution, line, turn)),
  );
  await execution.removeWorktrees(iterationName(state.iteration));
  if (CancellationScope.current().consideredCancelled) return;
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;

  // The turns that are left found no money. They wait for more, unless scripted coders can go on.
  state.starved =
    state.turns.length > 0 && !activeCoders(state).some(({ id }) => isFree(state.run.config, id));
  if (state.starved) return;

  for (const { coder } of state.turns) {
    execution.record(
      { type: 'coder_finished', trouble: 'the budget does not cover its turn' },
      coder,
    );
  }
  state.turns = null;
  const discard = activity('discardCopies', "remove all evaluation copies but the champion's");
  const keep = [(state.champion as Champion).id];
  await pausingIfPatched(execution.scheduler, () =>
    discard({ lab: evaluationContextOf(state.run), keep }),
  );
}

function begin(execution: OptimizeExecution): CoderTurn[] {
  const { state } = execution;
  const moved = isPlateau(state) ? strategyChanges(state) : [];
  if (moved.length > 0) state.lastMove = state.iteration;

  state.iteration++;
  for (const { coder, strategy } of moved) {
    coder.strategy = strategy;
    state.strategiesTried.push(strategy);
    execution.record({ type: 'strategy_changed', strategy }, coder.id);
  }
  return activeCoders(state).map(({ id }) => ({
    coder: id,
    stints: 0,
    calls: 0,
    trials: [],
    harvest: null,
    findings: [],
  }));
}

/** A turn that a budget or a stop cuts short stays in the state, with what it has done. */
async function seeThrough(
  execution: OptimizeExecution,
  line: Mutex,
  turn: CoderTurn,
): Promise<void> {
  const { state } = execution;
  const coder = state.coders.find(({ id }) => id === turn.coder) as CoderState;

  if (!turn.harvest) Object.assign(turn, await runCoder(execution, coder, turn));
  const { harvest } = turn;
  if (!harvest) return;

  await line.run(() => judgeEntries(execution, turn, harvest));
  execution.record({ type: 'coder_finished', trouble: harvest.trouble }, coder.id);
  watch(execution, coder, turn, harvest);
  state.turns = state.turns?.filter((other) => other !== turn) ?? null;
}

function runCoder(
  execution: OptimizeExecution,
  coder: CoderState,
  turn: CoderTurn,
): Promise<CoderTurn> {
  const { run, iteration, head } = execution.state;
  const stint = ++turn.stints;
  execution.record({ type: 'coder_started', strategy: coder.strategy }, coder.id);

  const facts = briefFor(execution.state, coder);
  return execution.scheduler.serving(coderPath(iteration, coder.id), () =>
    executeChild<typeof coderWorkflow>('coder', {
      ...childOptions(iteration, coder.id, stint),
      staticSummary: escapedMarkdown(`${coder.id}: ${coder.strategy ?? 'no strategy'}`, 150),
      args: [{ run, iteration, champion: head, facts, feedback: coder.feedback, turn }],
    }),
  );
}

function watch(
  execution: OptimizeExecution,
  coder: CoderState,
  turn: CoderTurn,
  harvest: CoderOutput,
): void {
  coder.streaks = observe(coder.streaks, observationOf(harvest, turn.findings, coder));
  coder.lastEntry = harvest.entries.at(-1)?.id ?? coder.lastEntry;

  const warning = warningFor(coder.streaks, execution.state.run.config);
  coder.ended = warning?.action === 'ended';
  coder.feedback = feedbackOn(harvest, turn.findings, warning);
  if (warning) execution.record({ type: 'watchdog_acted', ...warning }, coder.id);
}

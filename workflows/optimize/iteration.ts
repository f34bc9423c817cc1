import { CancellationScope, executeChild } from '@temporalio/workflow';
import { literal } from '../../rules/captions.js';
import { coderPath, iterationName } from '../../rules/names.js';
import { atWork, isFree, isPlateau, moves } from '../../rules/optimize/coders.js';
import { briefFor, feedbackOn, observationOf } from '../../rules/optimize/turn.js';
import { observe, warningFor } from '../../rules/optimize/watchdog.js';
import type { Champion } from '../../schemas/optimize/events.js';
import type { CoderState, Harvest, OptimizeState, Turn } from '../../schemas/optimize/state.js';
import { labOf } from '../../schemas/project.js';
import { activity } from '../activity.js';
import { childOptions } from '../child.js';
import { Line } from '../line.js';
import { pausingIfPatched } from '../obstacles.js';
import type { Shift } from '../shift.js';
import type { coder as coderWorkflow } from './coder.js';
import { judgeEntries } from './judging.js';

export type FleetShift = Shift<OptimizeState>;

/** Every coder takes one turn, all at once. What they hand in is judged as it comes. */
export async function runIteration(shift: FleetShift): Promise<void> {
  const { state } = shift;
  state.turns ??= begin(shift);

  const line = new Line();
  const outcomes = await Promise.allSettled(
    state.turns.map((turn) => seeThrough(shift, line, turn)),
  );
  await shift.clearAway(iterationName(state.iteration));
  if (CancellationScope.current().consideredCancelled) return;
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;

  // The turns that are left found no money. They wait for more, unless scripted coders can go on.
  state.starved =
    state.turns.length > 0 && !atWork(state).some(({ id }) => isFree(state.run.config, id));
  if (state.starved) return;

  for (const { coder } of state.turns) {
    shift.tell({ type: 'coder_finished', trouble: 'the budget does not cover its turn' }, coder);
  }
  state.turns = null;
  const discard = activity('discardCopies', "remove all evaluation copies but the champion's");
  const keep = [(state.champion as Champion).id];
  await pausingIfPatched(shift.desk, () => discard({ lab: labOf(state.run), keep }));
}

function begin(shift: FleetShift): Turn[] {
  const { state } = shift;
  const moved = isPlateau(state) ? moves(state) : [];
  if (moved.length > 0) state.lastMove = state.iteration;

  state.iteration++;
  for (const { coder, strategy } of moved) {
    coder.strategy = strategy;
    state.strategiesTried.push(strategy);
    shift.tell({ type: 'strategy_changed', strategy }, coder.id);
  }
  return atWork(state).map(({ id }) => ({
    coder: id,
    stints: 0,
    calls: 0,
    trials: [],
    harvest: null,
    findings: [],
  }));
}

/** A turn that a budget or a stop cuts short stays in the state, with what it has done. */
async function seeThrough(shift: FleetShift, line: Line, turn: Turn): Promise<void> {
  const { state } = shift;
  const coder = state.coders.find(({ id }) => id === turn.coder) as CoderState;

  if (!turn.harvest) Object.assign(turn, await runCoder(shift, coder, turn));
  const { harvest } = turn;
  if (!harvest) return;

  await line.inTurn(() => judgeEntries(shift, turn, harvest));
  shift.tell({ type: 'coder_finished', trouble: harvest.trouble }, coder.id);
  watch(shift, coder, turn, harvest);
  state.turns = state.turns?.filter((other) => other !== turn) ?? null;
}

function runCoder(shift: FleetShift, coder: CoderState, turn: Turn): Promise<Turn> {
  const { run, iteration, head } = shift.state;
  const stint = ++turn.stints;
  shift.tell({ type: 'coder_started', strategy: coder.strategy }, coder.id);

  const facts = briefFor(shift.state, coder);
  return shift.desk.serving(coderPath(iteration, coder.id), () =>
    executeChild<typeof coderWorkflow>('coder', {
      ...childOptions(iteration, coder.id, stint),
      staticSummary: literal(`${coder.id}: ${coder.strategy ?? 'no strategy'}`, 150),
      args: [{ run, iteration, champion: head, facts, feedback: coder.feedback, turn }],
    }),
  );
}

function watch(shift: FleetShift, coder: CoderState, turn: Turn, harvest: Harvest): void {
  coder.streaks = observe(coder.streaks, observationOf(harvest, turn.findings, coder));
  coder.lastEntry = harvest.entries.at(-1)?.id ?? coder.lastEntry;

  const warning = warningFor(coder.streaks, shift.state.run.config);
  coder.ended = warning?.action === 'ended';
  coder.feedback = feedbackOn(harvest, turn.findings, warning);
  if (warning) shift.tell({ type: 'watchdog_acted', ...warning }, coder.id);
}

import { CancellationScope, executeChild, patched } from '@temporalio/workflow';
import { coderPath, iterationName } from '../../rules/names.js';
import { addToArchive, archiveSize, assignExplorations } from '../../rules/optimize/archive.js';
import { activeCoders, isFree, isPlateau, strategyChanges } from '../../rules/optimize/coders.js';
import {
  addLesson,
  judgementAfter,
  judgementOf,
  markJudged,
  REPEAT,
  wasJudged,
} from '../../rules/optimize/judgements.js';
import { isAtLeastAsGood } from '../../rules/optimize/scores.js';
import { coderFacts, feedbackOn, observationOf } from '../../rules/optimize/turn.js';
import { observe, warningFor } from '../../rules/optimize/watchdog.js';
import { escapedMarkdown } from '../../rules/web-ui.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { evaluationContextOf } from '../../schemas/optimize/context.js';
import type { Champion, Judgement, Submission } from '../../schemas/optimize/events.js';
import type {
  CoderOutput,
  CoderState,
  CoderTurn,
  OptimizeState,
} from '../../schemas/optimize/state.js';
import { activity } from '../engine/activity.js';
import { childOptions } from '../engine/child.js';
import { Mutex } from '../engine/mutex.js';
import { pausingIfPatched, pausingInSetUp, pausingOnFault } from '../engine/pause-on-fault.js';
import { type JobInput, type RunResult, runJob } from '../engine/run-job.js';
import type { coder as coderWorkflow } from './coder.js';
import { OptimizeExecution } from './execution.js';

/** Coders compete to improve one program's score, until the gains stop. */
export function optimize(input: JobInput<OptimizeConfig, OptimizeState>): Promise<RunResult> {
  return runJob(OptimizeExecution, { prepare, iterate }, input);
}

/** Scores the baseline, which is the first champion. */
async function prepare(execution: OptimizeExecution): Promise<void> {
  const { state } = execution;
  const { run } = state;
  const check = activity('prepareFleet', 'score the baseline', evaluationSeconds(run.config));
  const { baseline, metrics } = execution.accept(
    await pausingInSetUp(execution.scheduler, () => check(run)),
  );

  execution.recordForRun({ type: 'baseline_scored', baseline, metrics });
  markJudged(state, baseline.id);
  state.baseline = baseline;
  state.champion = baseline;
  state.head = baseline.commit;
  state.prepared = true;
}

/** Every coder takes one turn, all at once. Their candidates are judged one turn at a time. */
async function iterate(execution: OptimizeExecution): Promise<void> {
  const { state } = execution;
  state.turns ??= startIteration(execution);

  const judging = new Mutex();
  const outcomes = await Promise.allSettled(
    state.turns.map((turn) =>
      execution.cancellable(turn.coder, () => runTurn(execution, judging, turn)),
    ),
  );
  await execution.clearAway(iterationName(state.iteration), state.turns.length > 0);
  if (CancellationScope.current().consideredCancelled) return;
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;

  // The remaining turns ran out of money. They wait for more, unless scripted coders can continue.
  state.starved =
    state.turns.length > 0 && !activeCoders(state).some(({ id }) => isFree(state.run.config, id));
  if (state.starved) return;

  const trouble = 'the budget does not cover its turn';
  for (const { coder } of state.turns) execution.record({ type: 'coder_finished', trouble }, coder);
  if (patched('archive')) await thinArchive(execution);
  state.turns = null;
  const discard = activity('discardCopies', "remove all evaluation copies but the champion's");
  const keep = [(state.champion as Champion).id];
  await pausingIfPatched(execution.scheduler, () =>
    discard({ lab: evaluationContextOf(state.run), keep }),
  );
}

/** Leaves the archive small, and its candidates different from each other and the champion. */
async function thinArchive({ state, scheduler }: OptimizeExecution): Promise<void> {
  const champion = state.champion as Champion;
  const archive = state.archive?.filter(({ id }) => id !== champion.id) ?? [];
  state.archive = archive;
  if (!archive.some(({ iteration }) => iteration === state.iteration)) return;

  const thin = activity('thinArchive', 'keep the most different candidates');
  const request = {
    lab: evaluationContextOf(state.run),
    champion,
    archive,
    size: archiveSize(state),
  };
  const kept = await pausingOnFault(scheduler, () => thin(request));
  state.archive = archive.filter(({ id }) => kept.includes(id));
}

function startIteration(execution: OptimizeExecution): CoderTurn[] {
  const { state } = execution;
  const moved = isPlateau(state) ? strategyChanges(state) : [];
  if (moved.length > 0) state.lastMove = state.iteration;
  const explorations = assignExplorations(state);

  state.iteration++;
  for (const { coder, strategy } of moved) {
    coder.strategy = strategy;
    state.strategiesTried.push(strategy);
    execution.record({ type: 'strategy_changed', strategy }, coder.id);
  }
  return activeCoders(state).map(({ id }) => ({
    coder: id,
    exploration: explorations.get(id),
    stints: 0,
    calls: 0,
    trials: [],
    harvest: null,
    findings: [],
  }));
}

/** A turn that a budget or a stop interrupts stays in the state, with its progress. */
async function runTurn(
  execution: OptimizeExecution,
  judging: Mutex,
  turn: CoderTurn,
): Promise<void> {
  const { state } = execution;
  const coder = state.coders.find(({ id }) => id === turn.coder) as CoderState;

  if (!turn.harvest) Object.assign(turn, await runCoder(execution, coder, turn));
  const { harvest } = turn;
  if (!harvest) return;

  await judging.run(() => judgeEntries(execution, turn, harvest));
  execution.record({ type: 'coder_finished', trouble: harvest.trouble }, coder.id);
  applyWatchdog(execution, coder, turn, harvest);
  state.turns = state.turns?.filter((other) => other !== turn) ?? null;
}

function runCoder(
  execution: OptimizeExecution,
  coder: CoderState,
  turn: CoderTurn,
): Promise<CoderTurn> {
  const { run, iteration, head } = execution.state;
  const { exploration } = turn;
  const childNumber = ++turn.stints;
  execution.record({ type: 'coder_started', strategy: coder.strategy, exploration }, coder.id);

  const facts = coderFacts(execution.state, coder, turn);
  const start = exploration?.kind === 'develop' ? exploration.commit : head;
  return execution.scheduler.withCaller(coderPath(iteration, coder.id), () =>
    executeChild<typeof coderWorkflow>('coder', {
      ...childOptions(iteration, coder.id, childNumber),
      staticSummary: escapedMarkdown(`${coder.id}: ${coder.strategy ?? 'no strategy'}`, 150),
      args: [{ run, iteration, champion: start, facts, feedback: coder.feedback, turn }],
    }),
  );
}

/** Judges one turn's candidates, and skips those that were judged before an interruption. */
async function judgeEntries(
  execution: OptimizeExecution,
  turn: CoderTurn,
  { entries }: CoderOutput,
): Promise<void> {
  const { state } = execution;
  if (execution.tracksTurns && entries.length > 0)
    execution.record({ type: 'judging_started' }, turn.coder);

  for (const entry of entries.slice(turn.findings.length)) {
    const finding = wasJudged(state, entry.id) ? REPEAT : await judge(execution, entry, entries);
    turn.findings.push(finding);
    addLesson(state, turn.coder, entry, finding);
    if (finding.race) addToArchive(state, entry, finding.race.challenger);

    if (finding.outcome === 'promoted' && finding.score !== null) {
      state.champion = { id: entry.id, commit: entry.commit, score: finding.score };
      state.head = entry.commit;
      state.lastMove = state.iteration;
    }
    execution.record({ type: 'candidate_judged', entry, finding }, turn.coder);
  }
}

async function judge(
  execution: OptimizeExecution,
  entry: Submission,
  all: Submission[],
): Promise<Judgement> {
  const { run, champion } = execution.state;
  const finding = await evaluate(execution, entry);
  if (finding.score === null) return finding;
  if (entry.trial && (await isOutdone(execution, entry, finding.score, all))) return finding;

  const seconds = evaluationSeconds(run.config);
  const race = activity('challenge', `race ${entry.id.slice(0, 10)} against the champion`, seconds);
  const request = {
    lab: evaluationContextOf(run),
    champion: candidateIn(champion as Champion),
    challenger: candidateIn(entry),
  };
  return judgementAfter(
    await pausingOnFault(execution.scheduler, () => race(request)),
    finding.score,
    run.config.problem,
  );
}

async function evaluate(
  { state, scheduler }: OptimizeExecution,
  entry: Submission,
): Promise<Judgement> {
  const { run } = state;
  const seconds = evaluationSeconds(run.config);
  const score = activity('evaluate', `evaluate ${entry.id.slice(0, 10)}`, seconds);
  return judgementOf(
    await pausingOnFault(scheduler, () =>
      score({ lab: evaluationContextOf(run), candidate: candidateIn(entry) }),
    ),
  );
}

/** A trial is raced only if nothing that its coder made afterwards scores as well. */
async function isOutdone(
  execution: OptimizeExecution,
  trial: Submission,
  score: number,
  all: Submission[],
): Promise<boolean> {
  for (const later of all.slice(all.indexOf(trial) + 1)) {
    const other = (await evaluate(execution, later)).score;
    if (other !== null && isAtLeastAsGood(other, score, execution.state.run.config.problem))
      return true;
  }
  return false;
}

function applyWatchdog(
  execution: OptimizeExecution,
  coder: CoderState,
  turn: CoderTurn,
  harvest: CoderOutput,
): void {
  coder.streaks = observe(coder.streaks, observationOf(harvest, turn.findings, coder));
  coder.lastEntry = harvest.entries.at(-1)?.id ?? coder.lastEntry;

  const warning = warningFor(coder.streaks, execution.state.run.config);
  coder.ended ||= warning?.action === 'ended';
  coder.feedback = feedbackOn(harvest, turn.findings, warning);
  if (warning)
    execution.record(
      { type: 'watchdog_acted', action: warning.action, reason: `it ${warning.behaviour}` },
      coder.id,
    );
}

/** An outer bound on an evaluation or a race. Each of their commands has its own time-out. */
function evaluationSeconds({ problem, coders }: OptimizeConfig): number {
  const commands = problem.correctness.seeds.length + problem.score.repeats + 100;
  return 3 * commands * problem.timeout_seconds * coders.length + 1800;
}

function candidateIn({ id, commit }: Champion | Submission): Pick<Submission, 'id' | 'commit'> {
  return { id, commit };
}

import {
  addLesson,
  judgementAfter,
  judgementOf,
  REPEAT,
  wasJudged,
} from '../../rules/optimize/judgements.js';
import { isAtLeastAsGood } from '../../rules/optimize/scores.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { Champion, Judgement, Submission } from '../../schemas/optimize/events.js';
import type { CoderOutput, CoderTurn } from '../../schemas/optimize/state.js';
import { evaluationContextOf } from '../../schemas/project.js';
import { activity } from '../engine/activity.js';
import { pausingOnFault } from '../engine/pause-on-fault.js';
import type { OptimizeExecution } from './iteration.js';

/** An outer bound on an evaluation or a race. Each of their commands has its own time-out. */
export function evaluationSeconds({ problem, coders }: OptimizeConfig): number {
  const commands = problem.correctness.seeds.length + problem.score.repeats + 100;
  return 3 * commands * problem.timeout_seconds * coders.length + 1800;
}

/** Judges what one turn produced. The entries that `turn` has findings for are passed over. */
export async function judgeEntries(
  execution: OptimizeExecution,
  turn: CoderTurn,
  { entries }: CoderOutput,
): Promise<void> {
  const { state } = execution;

  for (const entry of entries.slice(turn.findings.length)) {
    const finding = wasJudged(state, entry.id) ? REPEAT : await judge(execution, entry, entries);
    turn.findings.push(finding);
    addLesson(state, turn.coder, entry, finding);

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

  const race = activity(
    'challenge',
    `race ${entry.id.slice(0, 10)} against the champion`,
    evaluationSeconds(run.config),
  );
  const request = {
    lab: evaluationContextOf(run),
    champion: candidateIn(champion as Champion),
    challenger: candidateIn(entry),
  };
  return judgementAfter(
    await pausingOnFault(execution.scheduler, () => race(request)),
    finding.score,
  );
}

async function evaluate(
  { state, scheduler }: OptimizeExecution,
  entry: Submission,
): Promise<Judgement> {
  const { run } = state;
  const score = activity(
    'evaluate',
    `evaluate ${entry.id.slice(0, 10)}`,
    evaluationSeconds(run.config),
  );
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

function candidateIn({ id, commit }: Champion | Submission): Pick<Submission, 'id' | 'commit'> {
  return { id, commit };
}

import {
  findingAfter,
  findingOf,
  learn,
  REPEAT,
  wasJudged,
} from '../../rules/optimize/findings.js';
import { isAtLeastAsGood } from '../../rules/optimize/scores.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { Champion, Entry, Finding } from '../../schemas/optimize/events.js';
import type { Harvest, Turn } from '../../schemas/optimize/state.js';
import { labOf } from '../../schemas/project.js';
import { activity } from '../activity.js';
import { pausingOnFault } from '../obstacles.js';
import type { FleetShift } from './iteration.js';

/** An outer bound on an evaluation or a race. Each of their commands has its own time-out. */
export function evaluationSeconds({ problem, coders }: OptimizeConfig): number {
  const commands = problem.correctness.seeds.length + problem.score.repeats + 100;
  return 3 * commands * problem.timeout_seconds * coders.length + 1800;
}

/** Judges what one turn produced. The entries that `turn` has findings for are passed over. */
export async function judgeEntries(
  shift: FleetShift,
  turn: Turn,
  { entries }: Harvest,
): Promise<void> {
  const { state } = shift;

  for (const entry of entries.slice(turn.findings.length)) {
    const finding = wasJudged(state, entry.id) ? REPEAT : await judge(shift, entry, entries);
    turn.findings.push(finding);
    learn(state, turn.coder, entry, finding);

    if (finding.outcome === 'promoted' && finding.score !== null) {
      state.champion = { id: entry.id, commit: entry.commit, score: finding.score };
      state.head = entry.commit;
      state.lastMove = state.iteration;
    }
    shift.tell({ type: 'candidate_judged', entry, finding }, turn.coder);
  }
}

async function judge(shift: FleetShift, entry: Entry, all: Entry[]): Promise<Finding> {
  const { run, champion } = shift.state;
  const finding = await evaluate(shift, entry);
  if (finding.score === null) return finding;
  if (entry.trial && (await isOutdone(shift, entry, finding.score, all))) return finding;

  const race = activity(
    'challenge',
    `race ${entry.id.slice(0, 10)} against the champion`,
    evaluationSeconds(run.config),
  );
  const request = {
    lab: labOf(run),
    champion: candidateIn(champion as Champion),
    challenger: candidateIn(entry),
  };
  return findingAfter(await pausingOnFault(shift.desk, () => race(request)), finding.score);
}

async function evaluate({ state, desk }: FleetShift, entry: Entry): Promise<Finding> {
  const { run } = state;
  const score = activity(
    'evaluate',
    `evaluate ${entry.id.slice(0, 10)}`,
    evaluationSeconds(run.config),
  );
  return findingOf(
    await pausingOnFault(desk, () => score({ lab: labOf(run), candidate: candidateIn(entry) })),
  );
}

/** A trial is raced only if nothing that its coder made afterwards scores as well. */
async function isOutdone(
  shift: FleetShift,
  trial: Entry,
  score: number,
  all: Entry[],
): Promise<boolean> {
  for (const later of all.slice(all.indexOf(trial) + 1)) {
    const other = (await evaluate(shift, later)).score;
    if (other !== null && isAtLeastAsGood(other, score, shift.state.run.config.problem))
      return true;
  }
  return false;
}

function candidateIn({ id, commit }: Champion | Entry): Pick<Entry, 'id' | 'commit'> {
  return { id, commit };
}

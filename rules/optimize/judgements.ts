import type { Challenge, Evaluation, Race } from '../../schemas/optimize/evaluation.js';
import type { Judgement, Submission } from '../../schemas/optimize/events.js';
import type { Problem } from '../../schemas/optimize/problem.js';
import type { OptimizeState } from '../../schemas/optimize/state.js';
import { clip, count } from '../text.js';
import { changeText, scoreText } from './scores.js';

const BLANK = { score: null, log: null, race: null };

const ID_DIGITS = 16;
/** Past this many, the evaluator's own store still keeps an old candidate from a second evaluation. */
const IDS_REMEMBERED = 5000;
const MOST_LESSONS = 40;

export const REPEAT: Judgement = {
  ...BLANK,
  outcome: 'repeat',
  reason: 'It is identical to an earlier candidate, and was not evaluated again.',
};

function failedJudgement(failed: Extract<Evaluation | Challenge, { kind: 'failed' }>): Judgement {
  const { feedback: reason, log, output, remarks } = failed;
  return { ...BLANK, outcome: 'failed', reason, log, ...(output && { output }), ...remarks };
}

/** What the evaluation alone says of a candidate. */
export function judgementOf(evaluation: Evaluation): Judgement {
  if (evaluation.kind === 'failed') return failedJudgement(evaluation);
  const { score, remarks } = evaluation;
  const reason = `It scored ${scoreText(score)} on trial.`;
  return { ...BLANK, outcome: 'unraced', score, reason, ...remarks };
}

/** Why a better score did not win. */
function shortfall({ gain, below_margin }: Race, { promote_margin_pct }: Problem): string {
  const below = `below the problem's promote_margin_pct of ${promote_margin_pct}`;
  if (below_margin) return `. The gain is real, but ${below}`;
  if (gain <= 0) return '';
  return `, which may be noise${100 * gain < promote_margin_pct ? `, and is ${below}` : ''}`;
}

export function judgementAfter(challenge: Challenge, score: number, problem: Problem): Judgement {
  if (challenge.kind === 'failed') {
    const { side, feedback, log, output } = challenge;
    if (side === 'challenger') return failedJudgement(challenge);
    const reason = `The champion could not be measured beside it. ${feedback}`;
    return { ...BLANK, outcome: 'unraced', score, reason, log, ...(output && { output }) };
  }

  const { kind, remarks, ...race } = challenge;
  const { champion, challenger, rounds } = race;
  const how = rounds > 0 ? ` in ${count(rounds, 'round')}` : ', too far behind for a race';
  const measured = `${scoreText(challenger, champion)} against the champion's ${scoreText(champion, challenger)} (${changeText(champion, challenger)})${how}`;
  return {
    outcome: kind === 'better' ? 'promoted' : 'not-better',
    score: challenger,
    reason: `It scored ${measured}${kind === 'better' ? '' : shortfall(race, problem)}.`,
    log: null,
    race,
    ...remarks,
  };
}

export function wasJudged({ judged }: OptimizeState, id: string): boolean {
  return judged.includes(id.slice(0, ID_DIGITS));
}

export function markJudged(state: OptimizeState, id: string): void {
  state.judged = [...state.judged, id.slice(0, ID_DIGITS)].slice(-IDS_REMEMBERED);
}

/** Adds a judgement to the record that all coders see. */
export function addLesson(
  state: OptimizeState,
  coder: string,
  entry: Submission,
  judgement: Judgement,
): void {
  if (judgement.outcome === 'repeat') return;
  if (judgement.outcome !== 'unraced') markJudged(state, entry.id);

  const reason = clip(judgement.reason, 400);
  const feedback = [judgement.outcome === 'failed' && reason, judgement.feedback].filter(Boolean);
  const lesson = {
    coder,
    iteration: state.iteration,
    commit: entry.commit,
    parent: entry.parent,
    summary: clip(entry.summary, 400),
    outcome: judgement.outcome,
    score: judgement.score,
    reason,
    ...(feedback.length > 0 && { feedback: feedback.join('\n') }),
  };
  // A coder's last one stays, so that it can repair a failure however large the fleet is.
  state.lessons = [...state.lessons, lesson].filter(
    (each, at, all) =>
      at >= all.length - MOST_LESSONS || each === all.findLast(({ coder }) => coder === each.coder),
  );
}

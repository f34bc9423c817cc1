import { scoreText } from '../../rules/optimize/scores.js';
import { Refusal } from '../../schemas/errors.js';
import type { Champion } from '../../schemas/optimize/events.js';
import type { CandidateView } from '../../schemas/optimize/view.js';
import type { OptimizeView, RunView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';
import { describeChampion, promotions } from './status.js';

export function requireChampion(view: RunView): OptimizeView & { champion: Champion } {
  if (view.job !== 'optimize') {
    throw new Refusal(`${view.run_id} has no champion: it is a run of the ${view.job} job`);
  }
  const { champion } = view;
  if (!champion) throw new Refusal(`${view.run_id} has no champion, as its baseline has no score`);
  return { ...view, champion };
}

/** The candidates that the champion descends from, oldest first and itself last; not the baseline. */
export function lineage(view: OptimizeView): CandidateView[] {
  const line: CandidateView[] = [];
  let commit = view.champion?.commit;
  for (const promoted of promotions(view).toReversed()) {
    if (promoted.commit !== commit) continue;
    line.unshift(promoted);
    commit = promoted.parent;
  }
  return line;
}

export function championLines(view: OptimizeView & { champion: Champion }): string[] {
  const { baseline, champion } = view;
  return [
    `Champion ${champion.id.slice(0, 10)}: ${describeChampion(view)}`,
    `  ${baseline?.id.slice(0, 10)} ${scoreText(baseline?.score ?? 0)}, the baseline`,
    ...lineage(view).map(
      ({ id, score, coder, iteration, summary }) =>
        `  ${id.slice(0, 10)} ${scoreText(score ?? 0)}, by ${coder} in iteration ${iteration}. ${oneLine(summary, 120)}`,
    ),
  ];
}

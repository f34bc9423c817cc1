import { BadInput, Refusal } from '../../schemas/errors.js';
import type { Champion } from '../../schemas/optimize/events.js';
import type { CandidateView } from '../../schemas/optimize/view.js';
import type { OptimizeView, RunView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';
import { belowMarginLines, describeChampion, distinctCandidates, scoresOf } from './status.js';

export function requireChampion(view: RunView): OptimizeView & { champion: Champion } {
  if (view.job !== 'optimize') {
    throw new Refusal(`${view.run_id} has no champion: it is a run of the ${view.job} job`);
  }
  const { champion } = view;
  if (!champion) throw new Refusal(`${view.run_id} has no champion, as its baseline has no score`);
  return { ...view, champion };
}

/** The correct candidate whose id starts with `prefix`. */
export function requireCandidate(view: OptimizeView, prefix: string): Champion {
  const named = distinctCandidates(view).filter(({ id }) => prefix && id.startsWith(prefix));
  const found = named.at(-1);
  if (!found || named.some(({ id }) => id !== found.id)) {
    const cause = found ? 'several candidates have' : 'no candidate has';
    throw new BadInput(`${cause} an id that starts with "${oneLine(prefix)}"; see cih ledger`);
  }
  const { id, commit, score, reason } = found;
  if (score === null) throw new Refusal(`${id.slice(0, 10)} failed: ${oneLine(reason, 240)}`);
  return { id, commit, score };
}

/** The candidates that one descends from, oldest first and itself last; not the baseline. */
export function lineage(view: OptimizeView, last = view.champion): CandidateView[] {
  const line: CandidateView[] = [];
  let commit = last?.commit;
  for (const candidate of distinctCandidates(view).toReversed()) {
    if (candidate.commit !== commit) continue;
    line.unshift(candidate);
    commit = candidate.parent;
  }
  return line;
}

export function championLines(
  view: OptimizeView & { champion: Champion },
  shown = view.champion,
): string[] {
  const { baseline, champion } = view;
  const written = scoresOf(view);
  const isChampion = shown.id === champion.id;
  return [
    isChampion
      ? `Champion ${champion.id.slice(0, 10)}: ${describeChampion(view)}`
      : `Candidate ${shown.id.slice(0, 10)}: ${written(shown.score)}; the champion has ${written(champion.score)}`,
    `  ${baseline?.id.slice(0, 10)} ${written(baseline?.score ?? 0)}, the baseline`,
    ...lineage(view, shown).map(
      ({ id, score, coder, iteration, summary }) =>
        `  ${id.slice(0, 10)} ${written(score ?? 0)}, by ${coder} in iteration ${iteration}. ${oneLine(summary, 120)}`,
    ),
    ...(isChampion ? belowMarginLines(view) : []),
  ];
}

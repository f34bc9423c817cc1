import { changeText, isAtLeastAsGood, scoreText } from '../../rules/optimize/scores.js';
import { count, lastLines } from '../../rules/text.js';
import type { Exploration } from '../../schemas/optimize/events.js';
import type { CandidateView, CoderView } from '../../schemas/optimize/view.js';
import type { OptimizeView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';

export interface OptimizeStatus {
  /** In the optimize job. The scores are null until the baseline has one. */
  baseline_score: number | null;
  champion_score: number | null;
  promotions: number;
  candidates: number;
}

export function distinctCandidates({ candidates }: OptimizeView): CandidateView[] {
  return candidates.filter(({ outcome }) => outcome !== 'repeat');
}

export function promotions({ candidates }: OptimizeView): CandidateView[] {
  return candidates.filter(({ outcome }) => outcome === 'promoted');
}

export function optimizeStatus(view: OptimizeView): OptimizeStatus {
  return {
    baseline_score: view.baseline?.score ?? null,
    champion_score: view.champion?.score ?? null,
    promotions: promotions(view).length,
    candidates: distinctCandidates(view).length,
  };
}

/** The champion's score beside the baseline's. */
export function describeChampion(view: OptimizeView): string {
  const { baseline, champion, config } = view;
  if (!baseline || !champion) return 'none yet';
  const score = `${scoreText(champion.score)} ${oneLine(config.problem.score.metric, 40)}`;
  if (champion.id === baseline.id) return `${score}, which is still the baseline`;
  return `${score}, ${changeText(baseline.score, champion.score)} than the baseline's ${scoreText(baseline.score)}`;
}

/** Names the best candidate that would be the champion but for the margin, if there is one. */
export function belowMarginLines({ candidates, champion, config }: OptimizeView): string[] {
  let best = champion;
  for (const { id, commit, score, race } of candidates) {
    if (!best || score === null || !race?.below_margin) continue;
    if (!isAtLeastAsGood(best.score, score, config.problem)) best = { id, commit, score };
  }
  if (!best || !champion || best === champion) return [];
  const id = best.id.slice(0, 10);
  return [
    `${id} is better (${scoreText(best.score)}, ${changeText(champion.score, best.score)}), but by less than promote_margin_pct. Get it with: cih champion --candidate ${id} --export PATH`,
  ];
}

export function describeExploration({ kind, id, score }: Exploration): string {
  const other = `${id.slice(0, 10)} (${scoreText(score)})`;
  return kind === 'develop' ? `starts from ${other}` : `combines the champion with ${other}`;
}

/** What to say of a coder beside its stage. */
export function coderNotes({ stage, strategy, exploration, remark }: CoderView): string[] {
  if (stage === 'ended') return [remark];
  return [exploration && describeExploration(exploration), strategy, remark].flatMap(
    (note) => note || [],
  );
}

export function optimizeSummary(view: OptimizeView): string[] {
  const shown = view.coders.filter(({ stage }) => view.finished_at === null || stage === 'ended');
  const promoted = promotions(view);
  const tried = distinctCandidates(view);
  const failed = tried.filter(({ outcome }) => outcome === 'failed');

  return [
    ...shown.map((coder) => {
      const stage = coder.stage === 'ended' ? [] : [coder.stage];
      return `  ${coder.id}: ${oneLine([...stage, ...coderNotes(coder)].join('; '), 160)}`;
    }),
    `${count(tried.length, 'candidate')} in ${count(view.iterations_run, 'iteration')}: ${promoted.length} promoted, ${failed.length} failed`,
    ...lastLines(
      promoted.map(
        ({ id, score, coder, summary }) =>
          `  ${id.slice(0, 10)} ${scoreText(score ?? 0)} by ${coder}. ${oneLine(summary, 80)}`,
      ),
    ),
    `Champion: ${describeChampion(view)}`,
    ...belowMarginLines(view),
  ];
}

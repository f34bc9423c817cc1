import {
  changeText,
  isAtLeastAsGood,
  scoreText,
  scoreWriter,
} from '../../rules/optimize/scores.js';
import { count, lastLines, shellWord } from '../../rules/text.js';
import type { Exploration, Judgement } from '../../schemas/optimize/events.js';
import type { CandidateView, CoderView } from '../../schemas/optimize/view.js';
import type { OptimizeView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';

export type Outcome = Judgement['outcome'] | 'below-margin';

export interface OptimizeStatus {
  /** In the optimize job. The scores are null until the baseline has one. */
  baseline_score: number | null;
  champion_score: number | null;
  promotions: number;
  candidates: number;
}

/** A smaller share of the score is rounding, and not worth pointing out. */
const LEAST_NOTED_GAIN = 1e-6;

/** Writes the run's scores, so that none reads like another one or the target. */
export function scoresOf({
  baseline,
  candidates,
  config,
}: OptimizeView): (score: number) => string {
  const scores = [config.target_score, baseline?.score, ...candidates.map(({ score }) => score)];
  return scoreWriter(scores.flatMap((score) => score ?? []));
}

/** The outcome that people read. In JSON, a gain below the margin is `not-better`. */
export function outcomeOf({ outcome, race }: Judgement): Outcome {
  return race?.below_margin ? 'below-margin' : outcome;
}

export function exportCommand({ config }: OptimizeView, candidate?: string): string {
  const which = candidate ? ` --candidate ${candidate}` : '';
  return `cih champion${which} --export PATH --state-dir ${shellWord(config.state_dir)}`;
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
  const written = scoresOf(view);
  const score = `${written(champion.score)} ${oneLine(config.problem.score.metric, 40)}`;
  if (champion.id === baseline.id) return `${score}, which is still the baseline`;
  return `${score}, ${changeText(baseline.score, champion.score)} than the baseline's ${written(baseline.score)}`;
}

/** Names the best candidate that would be the champion but for the margin, if there is one. */
export function belowMarginLines(view: OptimizeView): string[] {
  const { candidates, champion, config } = view;
  let best = champion;
  for (const { id, commit, score, race } of candidates) {
    if (!best || score === null || !race?.below_margin) continue;
    if (!isAtLeastAsGood(best.score, score, config.problem)) best = { id, commit, score };
  }
  if (!best || !champion) return [];
  if (Math.abs(best.score - champion.score) <= LEAST_NOTED_GAIN * Math.abs(champion.score))
    return [];
  const id = best.id.slice(0, 10);
  return [
    `${id} is better (${scoresOf(view)(best.score)}, ${changeText(champion.score, best.score)}), but by less than promote_margin_pct. Get it with: ${exportCommand(view, id)}`,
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
  const written = scoresOf(view);

  return [
    ...shown.map((coder) => {
      const stage = coder.stage === 'ended' ? [] : [coder.stage];
      return `  ${coder.id}: ${oneLine([...stage, ...coderNotes(coder)].join('; '), 160)}`;
    }),
    `${count(tried.length, 'candidate')} in ${count(view.iterations_run, 'iteration')}: ${promoted.length} promoted, ${failed.length} failed`,
    ...lastLines(
      promoted.map(
        ({ id, score, coder, summary }) =>
          `  ${id.slice(0, 10)} ${written(score ?? 0)} by ${coder}. ${oneLine(summary, 80)}`,
      ),
    ),
    `Champion: ${describeChampion(view)}`,
    ...belowMarginLines(view),
  ];
}

import { scoreWriter } from '../../rules/optimize/scores.js';
import type { Metrics } from '../../schemas/optimize/evaluation.js';
import type { OptimizeView } from '../../schemas/view.js';
import { dollars } from '../../system/text.js';
import { type HtmlContent, html, type Markup } from '../report/markup.js';
import { section } from '../report/parts.js';
import { duration } from '../report/words.js';
import { isCostUnknown } from '../usage.js';

interface ScorePoint {
  name: string;
  score: number;
  isChampion: boolean;
  at: string;
  spend_usd: number;
  metrics?: Metrics;
}

interface Axis {
  caption: string;
  of(point: ScorePoint): number;
  end: number;
  labels: [start: string, end: string];
}

/** Scores this far apart are drawn on a logarithmic scale, or the later gains would not show. */
const WIDE = 20;
const MOST_METRICS = 20;

function percent(share: number): string {
  return `${(2 + 96 * share).toFixed(2)}%`;
}

/** A dot for each scored candidate, and a stepped line for the champion. */
function plot(points: ScorePoint[], axis: Axis): Markup {
  const scores = points.map(({ score }) => score).sort((a, b) => a - b);
  const [least = 0, most = 0] = [scores[0], scores.at(-1)];
  const logarithmic = least > 0 && most / least >= WIDE;
  // Halved, so that the widest range is still finite.
  const scaled = logarithmic ? Math.log : (score: number) => score / 2;
  const written = scoreWriter(scores);

  const x = (point: ScorePoint): string => percent(axis.end > 0 ? axis.of(point) / axis.end : 0);
  const y = ({ score }: ScorePoint): string =>
    percent(most > least ? (scaled(most) - scaled(score)) / (scaled(most) - scaled(least)) : 0.5);

  const champions = points.filter(({ isChampion }) => isChampion);
  const steps = champions.map((from, at) => {
    const to = champions[at + 1];
    const turn = to ? x(to) : percent(1);
    return html`<line x1="${x(from)}" y1="${y(from)}" x2="${turn}" y2="${y(from)}"/>
      ${to && html`<line x1="${turn}" y1="${y(from)}" x2="${turn}" y2="${y(to)}"/>`}`;
  });
  const dots = points.map(
    (point) =>
      html`<circle class="${point.isChampion ? 'crowned' : 'beaten'}" cx="${x(point)}" cy="${y(point)}" r="4"><title>${point.name}: ${written(point.score)}</title></circle>`,
  );

  const caption = `${axis.caption}${logarithmic ? ' (log scale)' : ''}`;
  return html`<figure><figcaption>${caption}</figcaption>
    <div class="axis"><span>${written(most)}</span><span>${written(least)}</span></div>
    <svg role="img" aria-label="${caption}">${steps}${dots}
      <text x="2%" y="100%" dy="16">${axis.labels[0]}</text><text class="last" x="100%" y="100%" dy="16">${axis.labels[1]}</text></svg>
  </figure>`;
}

/** For each of the evaluator's metrics, the points that have it, with it in the score's place. */
function metricSeries(points: ScorePoint[]): Map<string, ScorePoint[]> {
  const all = new Map<string, ScorePoint[]>();
  for (const point of points) {
    for (const [name, score] of Object.entries(point.metrics ?? {})) {
      const series = all.get(name) ?? [];
      series.push({ ...point, score });
      all.set(name, series);
    }
  }
  return all;
}

export function scorePlots(view: OptimizeView): HtmlContent {
  const { baseline, started_at, updated_at, spend } = view;
  if (!baseline) return null;

  const points: ScorePoint[] = [
    { ...baseline, name: 'The baseline', isChampion: true, spend_usd: 0 },
  ];
  for (const { id, coder, score, outcome, at, spend_usd, metrics } of view.candidates) {
    if (score === null) continue;
    const name = `${id.slice(0, 10)} by ${coder}`;
    points.push({ name, score, isChampion: outcome === 'promoted', at, spend_usd, metrics });
  }
  const since = (at: string): number => Date.parse(at) - Date.parse(started_at);
  const time: Omit<Axis, 'caption'> = {
    of: ({ at }) => since(at),
    end: since(updated_at),
    labels: ['0', duration(started_at, updated_at)],
  };
  const byTime = plot(points, { ...time, caption: 'Score against time' });
  const nothingSpent = isCostUnknown(spend) ? 'no cost was reported' : 'nothing was spent';
  const byCost = plot(points, {
    caption: 'Score against cost',
    of: ({ spend_usd }) => spend_usd,
    end: spend.usd,
    labels: ['$0', spend.usd > 0 ? dollars(spend.usd) : nothingSpent],
  });
  const byMetric = [...metricSeries(points)]
    .slice(0, MOST_METRICS)
    .map(([name, series]) => plot(series, { ...time, caption: `${name} against time` }));
  return section('plots', 'Scores', html`<div class="plots">${byTime}${byCost}${byMetric}</div>`);
}

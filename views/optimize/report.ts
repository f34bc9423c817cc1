import { changeText } from '../../rules/optimize/scores.js';
import type { CandidateView } from '../../schemas/optimize/view.js';
import type { OptimizeView } from '../../schemas/view.js';
import { diffBlock, diffSize, parseDiff, type ReadBlob } from '../report/diff.js';
import { figure, header } from '../report/header.js';
import { type HtmlContent, html, type Markup, prose } from '../report/markup.js';
import { page } from '../report/page.js';
import { chip, command, fact, firstOf, rows, section, why } from '../report/parts.js';
import { usageSection } from '../report/usage.js';
import type { Label } from '../report/words.js';
import { usagePhrase } from '../usage.js';
import { lineage } from './champion.js';
import { describeMetrics, detailLines } from './details.js';
import { scorePlots } from './score-plots.js';
import {
  belowMarginLines,
  distinctCandidates,
  exportCommand,
  type Outcome,
  outcomeOf,
  promotions,
  scoresOf,
} from './status.js';

const DIFF_LINES = 400;
const LONGEST_DETAILS = 8000;

const OUTCOMES: Record<Outcome, Label> = {
  promoted: ['champion for a time', 'good'],
  'not-better': ['no better', 'plain'],
  'below-margin': ['below the margin', 'warn'],
  failed: ['failed', 'bad'],
  repeat: ['repeat', 'plain'],
  unraced: ['not raced', 'plain'],
};

function headline({ baseline, champion, config }: OptimizeView): string {
  if (!baseline || !champion) return 'No baseline yet';
  if (champion.id === baseline.id) return 'Nothing has beaten the baseline';
  return `${config.problem.score.metric} is ${changeText(baseline.score, champion.score)}`;
}

function overview(view: OptimizeView): Markup {
  const { baseline, champion, config } = view;
  const tried = distinctCandidates(view);
  const written = scoresOf(view);
  const figures = [
    figure(
      'Champion',
      champion ? written(champion.score) : '-',
      baseline ? `from ${written(baseline.score)}` : '',
    ),
    figure('Candidates', tried.length, `${promotions(view).length} promoted`),
  ];
  return header(view, { subject: config.problem.name, headline: headline(view), figures }, [
    champion && html`<dl class="commands">${fact('Take it', command(exportCommand(view)))}</dl>`,
    belowMarginLines(view).map((line) => html`<p class="notes">${line}</p>`),
    config.problem.entrypoints.benchmark !== null &&
      html`<p class="notes">This problem's own benchmark reports the score. If it loads the candidate, a candidate can fool it, so read the diffs.</p>`,
  ]);
}

function origin({ id, coder, iteration }: CandidateView): string {
  return `${id.slice(0, 10)} · ${coder} · iteration ${iteration}`;
}

async function ancestor(
  candidate: CandidateView,
  score: string,
  readBlob: ReadBlob,
): Promise<Markup> {
  const { summary, strategy, reason, diff, metrics, feedback } = candidate;
  const files = parseDiff((await readBlob(diff)) ?? '');
  return html`<details class="change" open>
    <summary class="line"><span class="title">${score}</span>
      <span class="tags"><span class="dim">${origin(candidate)}</span> ${diffSize(files)}</span></summary>
    <dl class="facts">
      ${summary && fact('Idea', html`<p>${prose(summary)}</p>`)}
      ${strategy && fact('Strategy', html`<p>${prose(strategy)}</p>`)}
      ${fact('Evidence', html`<p>It passed on every held-out seed. ${prose(reason)}</p>`)}
      ${metrics && fact('Metrics', html`<p>${describeMetrics(metrics)}</p>`)}
      ${feedback && fact('Feedback', html`<p>${prose(feedback)}</p>`)}
    </dl>
    ${diffBlock(files, DIFF_LINES, html`<code>blobs/${diff}</code>`)}
  </details>`;
}

function other(candidate: CandidateView): Markup {
  const { summary, reason } = candidate;
  return html`<li><div class="line"><span class="title">${prose(summary || 'No summary', 200)}</span>
    <span class="tags"><span class="dim">${origin(candidate)}</span> ${chip(...OUTCOMES[outcomeOf(candidate)])}</span></div>
    ${why('', [reason, ...detailLines(candidate)].join('\n'), LONGEST_DETAILS)}</li>`;
}

function codersSection({ coders }: OptimizeView): HtmlContent {
  const lines = coders.map(
    ({ id, strategy, stage, remark, spend }) => html`<li class="line">
      <span class="title"><b>${id}</b> ${prose(strategy ?? '', 200)} <span class="dim">${prose(remark, 300)}</span></span>
      <span class="tags">${stage === 'ended' && chip('ended', 'warn')} <span class="dim">${usagePhrase(spend)}</span></span></li>`,
  );
  return section('coders', 'Coders', rows(lines, 16));
}

export async function report(view: OptimizeView, readBlob: ReadBlob): Promise<string> {
  const line = lineage(view);
  const written = scoresOf(view);
  const cards: Markup[] = [];
  for (const candidate of line.toReversed())
    cards.push(await ancestor(candidate, written(candidate.score ?? 0), readBlob));
  const others = distinctCandidates(view).filter((each) => !line.includes(each));

  return page(view, `${view.config.problem.name}: ${headline(view)}`, [
    overview(view),
    scorePlots(view),
    cards.length > 0 &&
      section('lineage', "The champion's lineage, newest first", firstOf(cards, 10)),
    others.length > 0 && section('others', 'Other candidates', rows(others.map(other), 12)),
    codersSection(view),
    usageSection(view),
  ]);
}

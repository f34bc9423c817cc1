import { html } from '../markup.js';

/** The timeline, the map of areas, the tables of usage and the plots. */
export const CHART_STYLE = html`
  .audit { --stage: #8a8f98; }
  .plan { --stage: #9b7fe0; }
  .plan-review { --stage: #cdbdf2; }
  .execute { --stage: #3b78e0; }
  .gate, .changed { --stage: #e6a23c; }
  .review { --stage: #62c3dd; }
  .queue, .unread { --stage: var(--rule); }
  .merge, .audited { --stage: #35a365; }

  .legend { display: flex; flex-wrap: wrap; gap: 2px 14px; list-style: none; padding: 0; margin-bottom: 10px; color: var(--dim); font-size: 13px; }
  .legend li::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; background: var(--stage); }
  .map { display: flex; flex-wrap: wrap; gap: 3px; list-style: none; padding: 0; margin-bottom: 12px; }
  .map li { width: 14px; height: 14px; border-radius: 2px; background: var(--stage); }
  .iteration { padding: 10px 16px; margin-bottom: 8px; font-size: 13px; }
  .lane + p { margin-top: 6px; }
  .lane { display: grid; grid-template-columns: minmax(64px, 18%) 1fr 100px; align-items: center; gap: 8px; min-height: 24px; }
  .lane > :first-child { color: var(--dim); overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .lane > :last-child { text-align: right; }
  .lane svg { width: 100%; height: 14px; }
  .lane rect { fill: var(--stage); }

  .usage { width: 100%; table-layout: fixed; border-spacing: 0; padding: 0 16px; font-size: 14px; }
  .usage + .usage { margin-top: 12px; }
  .usage :is(th, td) { padding: 8px 0; text-align: right; vertical-align: baseline; font-weight: 500; }
  .usage td { font-weight: 400; font-variant-numeric: tabular-nums; }
  .usage th:first-child { text-align: left; }
  @media (min-width: 641px) {
    .usage th + th { width: 80px; }
    .usage th:nth-child(2) { width: 48px; }
    .usage th:last-child { width: 104px; }
  }
  .usage .dim { display: inline-block; }
  .usage thead th { color: var(--dim); font-size: 13px; font-weight: 400; }
  .usage tbody tr > * { border-top: 1px solid var(--rule); }
  .per-change { margin-top: 12px; font-size: 14px; }

  .plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); gap: 12px; }
  figure { display: grid; grid-template-columns: auto 1fr; gap: 14px 8px; padding: 12px 16px 32px; }
  figcaption { grid-column: 1 / -1; font-size: 14px; font-weight: 600; }
  figure svg { width: 100%; height: 120px; overflow: visible; border-block: 1px solid var(--rule); }
  figure rect { fill: var(--live); shape-rendering: crispEdges; }
  figure text { fill: var(--dim); font-size: 12px; text-anchor: middle; }
  figure text.last { text-anchor: end; }
  figure line { stroke: var(--good); stroke-width: 2; }
  figure .crowned { fill: var(--good); }
  figure .beaten { fill: var(--dim); fill-opacity: 0.5; }
  .axis { display: flex; flex-direction: column; justify-content: space-between; margin-block: -9px; color: var(--dim); font-size: 12px; text-align: right; }

  @media (max-width: 640px) {
    .iteration, .usage { padding-inline: 12px; }
    .usage tr { display: grid; grid-template-columns: 6fr 11fr 11fr 11fr 15fr; padding: 8px 0; }
    .usage tbody tr { border-top: 1px solid var(--rule); }
    .usage :is(thead, tbody) tr > * { padding: 0; border: 0; }
    .usage tr > :first-child { grid-column: 1 / -1; }
    .usage tr > :not(:first-child) { font-size: clamp(11px, 3.3vw, 14px); white-space: nowrap; }
    .lane { grid-template-columns: 1fr auto; gap: 2px 8px; margin-top: 6px; }
    .lane svg { grid-area: 2 / 1 / 3 / 3; }
  }
`;

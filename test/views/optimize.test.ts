import { expect, test } from 'vitest';
import { cliJob } from '../../cli/jobs.js';
import { judgementAfter } from '../../rules/optimize/judgements.js';
import { scorePlots } from '../../views/optimize/score-plots.js';
import { optimizeSummary } from '../../views/optimize/status.js';

const AT = '2026-01-01T00:00:00Z';
const problem = { promote_margin_pct: 0.5, score: { metric: 'sum', direction: 'maximize' } };

/** A run whose baseline still leads a candidate that only the margin stopped. */
function runWith(champion: number, challenger: number, target_score: number | null = null) {
  const race = { champion, challenger, gain: 1e-9, rounds: 3, below_margin: true };
  const judgement = judgementAfter({ kind: 'not-better', ...race }, challenger, problem);
  const baseline = { id: 'base', score: champion, at: AT };
  return {
    ...{ job: 'optimize', started_at: AT, updated_at: AT, spend: { usd: 0 }, coders: [] },
    config: { problem, target_score, state_dir: '/my state' },
    ...{ baseline, champion: baseline },
    candidates: [{ id: 'near', coder: 'a', iteration: 1, summary: '', at: AT, ...judgement }],
  };
}

const ledgerOf = (view) => cliJob(view).ledger(view, false).text;

test('the ledger tells close scores apart, and names the margin', () => {
  expect(ledgerOf(runWith(1.7312, 1.73124))).toMatch(
    /^near +below-margin +1\.73124 .*\n +It scored 1\.73124 against the champion's 1\.7312 /,
  );
  expect(ledgerOf(runWith(12345.1, 12345.3))).toContain("12345.3 against the champion's 12345.1");
});

test('a score short of the target does not read as the target', () => {
  expect(optimizeSummary(runWith(2.6349, 2.6, 2.635)).join()).toContain('Champion: 2.6349 sum');
});

test('the status offers a gain below the margin, unless it is mere rounding', () => {
  expect(optimizeSummary(runWith(2.628, 2.63)).at(-1)).toContain(
    "cih champion --candidate near --export PATH --state-dir '/my state'",
  );
  expect(optimizeSummary(runWith(2.628, 2.62800001)).join()).not.toContain('--export');
});

test('the widest range of scores can be plotted', () => {
  expect(scorePlots(runWith(-1.7e308, 1.7e308)).source).not.toContain('NaN');
});

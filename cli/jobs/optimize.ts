import type { CandidateView, CoderView } from '../../schemas/optimize/view.js';
import type { OptimizeView } from '../../schemas/view.js';
import { packageFile } from '../../system/paths.js';
import { oneLine } from '../../system/text.js';
import { detailLines } from '../../views/optimize/details.js';
import { coderNotes, outcomeOf, scoresOf } from '../../views/optimize/status.js';
import { span } from '../session/span.js';
import type { Choice, CliJob, DiffRange } from './job.js';

function candidateLines(candidate: CandidateView, written: (score: number) => string): string[] {
  const { id, score, coder, iteration, summary, reason } = candidate;
  const scored = (score === null ? '-' : written(score)).padStart(9);
  const head = `${id.slice(0, 10)}  ${outcomeOf(candidate).padEnd(12)}  ${scored}  ${coder}, iteration ${iteration}. ${oneLine(summary, 100)}`;
  const below = [oneLine(reason, 240), ...detailLines(candidate)];
  return [head.trimEnd(), ...below.map((line) => `    ${line}`)];
}

/** Each candidate once, as it was last judged. */
function candidateDiffs(candidates: CandidateView[]): (Choice & DiffRange)[] {
  const judged = candidates.filter(({ outcome }) => outcome !== 'repeat');
  return [...new Map(judged.map((each) => [each.id, each])).values()].map((each) => ({
    word: each.id.slice(0, 10),
    about: `${outcomeOf(each)}, by ${each.coder}`,
    from: each.parent,
    to: each.commit,
  }));
}

function coderDiff({ id, latest }: CoderView, baseline: string): Choice & DiffRange {
  if (!latest)
    return { word: id, about: `${id} has handed in nothing yet`, from: baseline, to: baseline };
  const about = `${latest.id.slice(0, 10)}, the latest candidate of ${id}`;
  return { word: id, about, from: latest.parent, to: latest.commit };
}

export const optimize: CliJob<OptimizeView> = {
  demo: {
    label:
      'Every candidate is really run and measured. One is fast and wrong; watch the evaluator.',
    async settings(_folder, state_dir) {
      const fleet = packageFile('examples', 'optimize', 'prefix-sum', 'fleet.yaml');
      return (await import('../../client/fleet-settings.js')).fleetSettings(fleet, { state_dir });
    },
  },
  ledger(view, negative) {
    const hidden = negative ? ['repeat', 'promoted', 'unraced'] : ['repeat'];
    const candidates = view.candidates.filter(({ outcome }) => !hidden.includes(outcome));
    const written = scoresOf(view);
    return {
      byId: Object.fromEntries(candidates.map((each) => [each.id, each])),
      text:
        candidates.flatMap((each) => candidateLines(each, written)).join('\n') || 'No candidates.',
    };
  },
  rows({ baseline, coders, started_at }, activity) {
    if (!baseline)
      return [{ name: 'run', stage: 'set-up', since: started_at, title: 'scoring the baseline' }];
    return coders.map((coder) => ({
      name: coder.id,
      stage: coder.stage,
      since: coder.since,
      ...(coder.stage === 'ended' && { end: 'cancelled', until: coder.since }),
      title: coderNotes(coder).join('; '),
      doing: activity.get(coder.id),
    }));
  },
  cancellable: ({ coders }) =>
    coders.flatMap(({ id, stage }) => (stage === 'ended' ? [] : { word: id, about: stage })),
  headline: (view) =>
    view.champion && span(`champion ${scoresOf(view)(view.champion.score)}`, 'good'),
  diffTargets: ({ candidates, coders, baseline, champion }) => ({
    noun: 'coder or candidate',
    named: [
      ...candidateDiffs(candidates),
      ...(baseline ? coders.map((coder) => coderDiff(coder, baseline.commit)) : []),
    ],
    landed: [],
    whole:
      baseline && champion && champion.id !== baseline.id
        ? { about: 'from the baseline to the champion', from: baseline.commit, to: champion.commit }
        : null,
  }),
};

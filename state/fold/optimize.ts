import { addDollars } from '../../rules/money.js';
import type { RunEvent } from '../../schemas/events.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { CoderView, OptimizeView } from '../../schemas/optimize/view.js';
import type { EngineView } from '../../schemas/view.js';

function applyToCoder(view: OptimizeView, coder: CoderView, event: RunEvent): void {
  const enter = (stage: CoderView['stage']): void => {
    coder.stage = stage;
    coder.since = event.at;
  };

  switch (event.type) {
    case 'coder_started':
      coder.strategy = event.strategy;
      enter('coding');
      break;
    case 'call_finished':
      coder.spend_usd = addDollars(coder.spend_usd, event.usd);
      break;
    case 'submitted':
      if (coder.stage === 'coding') enter('evaluating');
      coder.remark = '';
      break;
    case 'candidate_judged': {
      const { entry, finding, at } = event;
      const spend_usd = addDollars(...view.coders.map((each) => each.spend_usd));
      const made = { coder: coder.id, strategy: coder.strategy, iteration: event.iteration ?? 0 };
      view.candidates.push({ ...made, ...entry, ...finding, at, spend_usd });
      if (finding.outcome === 'promoted' && finding.score !== null) {
        view.champion = { id: entry.id, commit: entry.commit, score: finding.score };
      }
      break;
    }
    case 'coder_finished':
      coder.remark = event.trouble ?? '';
      enter('waiting');
      break;
    case 'watchdog_acted':
      coder.remark = `${event.action}, as ${event.reason}`;
      if (event.action === 'ended') enter('ended');
      break;
  }
}

export function foldOptimize(run: EngineView<OptimizeConfig>, events: RunEvent[]): OptimizeView {
  const coders = run.config.coders.map(
    ({ id, strategy }): CoderView => ({
      id,
      strategy,
      stage: 'waiting',
      since: run.started_at,
      remark: '',
      spend_usd: 0,
    }),
  );
  const view: OptimizeView = {
    ...run,
    job: 'optimize',
    baseline: null,
    champion: null,
    coders,
    candidates: [],
  };

  for (const event of events) {
    if (event.type === 'baseline_scored') {
      view.baseline = { ...event.baseline, at: event.at };
      view.champion = event.baseline;
    }
    const coder = coders.find(({ id }) => id === event.team);
    if (coder) applyToCoder(view, coder, event);
  }
  return view;
}

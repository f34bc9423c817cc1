import { addDollars } from '../../rules/money.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { Champion } from '../../schemas/optimize/events.js';
import type { CandidateView, CoderView, OptimizeProgress } from '../../schemas/optimize/view.js';
import type { EngineView } from '../../schemas/view.js';
import type { Iteration } from '../fold/iteration.js';
import { addSpend, NO_SPEND, spendOf } from '../fold/spend.js';

/** The fleet as an iteration leaves it, with the candidates of that iteration alone. */
interface FleetSnapshot {
  coders: CoderView[];
  /** Null while the baseline is unbeaten. */
  champion: Champion | null;
  candidates: CandidateView[];
}

function applyToCoder(fleet: FleetSnapshot, coder: CoderView, event: JournalEvent): void {
  const enter = (stage: CoderView['stage'], remark = ''): void => {
    // A cancelled coder's last events come after its end.
    if (coder.stage === 'ended') return;
    Object.assign(coder, { stage, remark, since: event.at });
  };

  switch (event.type) {
    case 'coder_started':
      coder.strategy = event.strategy;
      coder.exploration = event.exploration;
      // A resumed run may bring back one that was cancelled.
      coder.stage = 'waiting';
      enter('coding');
      break;
    case 'call_finished':
      coder.spend = addSpend(coder.spend, spendOf(event));
      break;
    case 'submitted':
      coder.latest = event.entry;
      if (coder.stage === 'coding') enter('queued');
      break;
    case 'judging_started':
      enter('evaluating');
      break;
    case 'candidate_judged': {
      const { entry, finding, at } = event;
      const spend_usd = addDollars(...fleet.coders.map((each) => each.spend.usd));
      const made = { coder: coder.id, strategy: coder.strategy, iteration: event.iteration ?? 0 };
      fleet.candidates.push({ ...made, ...entry, ...finding, at, spend_usd });
      if (finding.outcome === 'promoted' && finding.score !== null) {
        fleet.champion = { id: entry.id, commit: entry.commit, score: finding.score };
      }
      break;
    }
    case 'coder_finished':
      enter('waiting', event.trouble ?? '');
      break;
    case 'coder_cancelled':
      enter('ended', 'cancelled');
      break;
    case 'watchdog_acted':
      enter(event.action === 'ended' ? 'ended' : 'waiting', `${event.action}, as ${event.reason}`);
      break;
  }
}

function newFleet(run: EngineView<OptimizeConfig>): FleetSnapshot {
  const coders = run.config.coders.map(
    ({ id, strategy }): CoderView => ({
      id,
      strategy,
      stage: 'waiting',
      since: run.started_at,
      remark: '',
      spend: NO_SPEND,
    }),
  );
  return { coders, champion: null, candidates: [] };
}

function fleetAfter(before: FleetSnapshot, events: JournalEvent[]): FleetSnapshot {
  const coders = before.coders.map((coder) => ({ ...coder }));
  const fleet: FleetSnapshot = { coders, champion: before.champion, candidates: [] };

  for (const event of events) {
    const coder = coders.find(({ id }) => id === event.team);
    if (coder) applyToCoder(fleet, coder, event);
  }
  return fleet;
}

/** An iteration starts from the fleet that the one before left, so its fold holds only while that does. */
const cache = new WeakMap<Iteration, { before?: FleetSnapshot; after: FleetSnapshot }>();

export function foldOptimize(
  own: JournalEvent[],
  iterations: Iteration[],
  run: EngineView<OptimizeConfig>,
): OptimizeProgress {
  const fleets: FleetSnapshot[] = [];
  for (const iteration of iterations) {
    const before = fleets.at(-1);
    let folded = cache.get(iteration);
    if (!folded || folded.before !== before) {
      folded = { before, after: fleetAfter(before ?? newFleet(run), iteration.events) };
      cache.set(iteration, folded);
    }
    fleets.push(folded.after);
  }

  const { champion, coders } = fleets.at(-1) ?? newFleet(run);
  const scored = own.findLast((event) => event.type === 'baseline_scored');
  return {
    baseline: scored ? { ...scored.baseline, at: scored.at, metrics: scored.metrics } : null,
    champion: champion ?? scored?.baseline ?? null,
    coders,
    candidates: fleets.flatMap(({ candidates }) => candidates),
  };
}

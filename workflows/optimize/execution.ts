import { CancellationScope, patched } from '@temporalio/workflow';
import { initialState } from '../../rules/engine.js';
import { activeCoders, initialCoders } from '../../rules/optimize/coders.js';
import { endingOf } from '../../rules/optimize/ending.js';
import { scoreText } from '../../rules/optimize/scores.js';
import type { JobDetails } from '../../rules/web-ui.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { OptimizeState } from '../../schemas/optimize/state.js';
import type { ImproveOrder, Order } from '../../schemas/orders.js';
import type { Ending, EngineState } from '../../schemas/run-state.js';
import { JobExecution } from '../engine/job-execution.js';

function newFleet(config: OptimizeConfig): Omit<OptimizeState, keyof EngineState> {
  const coders = initialCoders(config);
  return {
    baseline: null,
    champion: null,
    coders,
    turns: null,
    lastMove: 0,
    strategiesTried: coders.flatMap(({ strategy }) => strategy ?? []),
    judged: [],
    lessons: [],
  };
}

export class OptimizeExecution extends JobExecution<OptimizeState> {
  /** False in an execution that an earlier release began, where a cancelled coder finishes its turn. */
  readonly tracksTurns = patched('track-turns');
  private readonly turnScopes = new Map<string, CancellationScope>();

  static initialState(run: OptimizeState['run']): OptimizeState {
    return { ...initialState(run, Date.now()), ...newFleet(run.config) };
  }

  static resumedState(state: OptimizeState): OptimizeState {
    // A run that failed in set-up may be resumed with another fleet.
    if (!state.prepared) return { ...state, ...newFleet(state.run.config) };
    if (activeCoders(state).length > 0) return state;
    const coders = state.coders.map(({ cancelled, ...coder }) => ({ ...coder, ended: !cancelled }));
    return { ...state, coders };
  }

  ending(): Ending | null {
    return endingOf(this.state, Date.now());
  }

  override get activeChildren(): string[] {
    return this.state.turns?.map(({ coder }) => coder) ?? [];
  }

  /** Runs a coder's turn, which ends quietly if that coder alone is cancelled. */
  cancellable(coder: string, turn: () => Promise<void>): Promise<void> {
    if (!this.tracksTurns) return turn();
    const scope = new CancellationScope();
    this.turnScopes.set(coder, scope);
    return scope.run(turn).catch((error) => {
      if (!scope.consideredCancelled) throw error;
    });
  }

  override whyRefused(order: Order): string | null {
    if (order?.type !== 'cancel_team') return super.whyRefused(order);
    const ids = activeCoders(this.state).map(({ id }) => id);
    if (ids.includes(order.team)) return null;
    return `no coder ${order.team} is in the run; these are: ${ids.join(', ') || 'none'}`;
  }

  override applyJobOrder(order: ImproveOrder): string {
    if (order.type !== 'cancel_team') return super.applyJobOrder(order);
    const { state } = this;
    const cancelled = state.coders.find(({ id }) => id === order.team);
    Object.assign(cancelled ?? {}, { ended: true, cancelled: true });
    if (this.tracksTurns) state.turns &&= state.turns.filter(({ coder }) => coder !== order.team);
    this.turnScopes.get(order.team)?.cancel();
    this.record({ type: 'coder_cancelled' }, order.team);
    return `Coder ${order.team} is cancelled, and takes no further turn.`;
  }

  protected describe(): JobDetails {
    const { run, turns, baseline, champion, coders } = this.state;
    const { name, score } = run.config.problem;
    const scores = [champion, baseline].map((each) => (each ? scoreText(each.score) : 'none yet'));
    const lines = coders.map(({ id, strategy, ended }) => {
      const status = this.activeChildren.includes(id) ? 'running' : ended ? 'ended' : 'waiting';
      return [id, { title: strategy ?? 'no strategy', status }] as const;
    });

    return {
      stage: turns ? 'coders' : 'iteration-done',
      facts: [
        ['Problem', `${name}: ${score.direction} ${score.metric}`],
        ['Champion', `${scores[0]} (baseline: ${scores[1]})`],
      ],
      heading: 'Coders',
      children: new Map(lines),
    };
  }
}

import { initialState } from '../../rules/engine.js';
import { initialCoders } from '../../rules/optimize/coders.js';
import { endingOf } from '../../rules/optimize/ending.js';
import { scoreText } from '../../rules/optimize/scores.js';
import type { JobDetails } from '../../rules/web-ui.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { OptimizeState } from '../../schemas/optimize/state.js';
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
  static initialState(run: OptimizeState['run']): OptimizeState {
    return { ...initialState(run, Date.now()), ...newFleet(run.config) };
  }

  /** A run that failed in set-up may be resumed with another fleet. */
  static resumedState(state: OptimizeState): OptimizeState {
    return state.prepared ? state : { ...state, ...newFleet(state.run.config) };
  }

  ending(): Ending | null {
    return endingOf(this.state, Date.now());
  }

  override get activeChildren(): string[] {
    return this.state.turns?.map(({ coder }) => coder) ?? [];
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

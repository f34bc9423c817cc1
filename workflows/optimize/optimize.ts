import { initialState } from '../../rules/engine.js';
import { initialCoders } from '../../rules/optimize/coders.js';
import { endingOf } from '../../rules/optimize/ending.js';
import { markJudged } from '../../rules/optimize/judgements.js';
import { scoreText } from '../../rules/optimize/scores.js';
import type { JobDetails } from '../../rules/web-ui.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { OptimizeState } from '../../schemas/optimize/state.js';
import type { Ending, EngineState } from '../../schemas/run-state.js';
import { activity } from '../engine/activity.js';
import { JobExecution } from '../engine/job-execution.js';
import { pausingInSetUp } from '../engine/pause-on-fault.js';
import { type JobInput, type JobRules, type RunResult, runJob } from '../engine/run-job.js';
import { runIteration } from './iteration.js';
import { evaluationSeconds } from './judging.js';

class OptimizeShift extends JobExecution<OptimizeState> {
  async prepare(): Promise<void> {
    const { state } = this;
    const { run } = state;
    const check = activity('prepareFleet', 'score the baseline', evaluationSeconds(run.config));
    const { baseline } = this.accept(await pausingInSetUp(this.scheduler, () => check(run)));

    this.recordForRun({ type: 'baseline_scored', baseline });
    markJudged(state, baseline.id);
    state.baseline = baseline;
    state.champion = baseline;
    state.head = baseline.commit;
    state.prepared = true;
  }

  iterate(): Promise<void> {
    return runIteration(this);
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
      const standing = this.activeChildren.includes(id) ? 'at work' : ended ? 'ended' : 'waiting';
      return [id, { title: strategy ?? 'no strategy', standing }] as const;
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

const RULES: JobRules<OptimizeState> = {
  first: (run) => ({ ...initialState(run, Date.now()), ...newFleet(run.config) }),
  // A run that failed in set-up may come back with another fleet.
  again: (state) => (state.prepared ? state : { ...state, ...newFleet(state.run.config) }),
  shift: (state) => new OptimizeShift(state),
};

/** The second job: coders compete to improve one program's score, until the gains stop. */
export function optimize(input: JobInput<OptimizeConfig, OptimizeState>): Promise<RunResult> {
  return runJob(RULES, input);
}

import type { JobConfig } from '../schemas/jobs.js';
import type { RunInfo } from '../schemas/project.js';
import type { Ending, EngineState } from '../schemas/run-state.js';
import { NOTHING_SPENT, whyOutOfMoney } from './budget.js';

// How a run of any job starts, is stopped early, and resumes.

export function initialState<Settings extends JobConfig>(
  run: RunInfo<Settings>,
  now: number,
): EngineState<Settings> {
  return {
    run,
    prepared: false,
    cappedRoles: [],
    head: run.base,
    iteration: 0,
    spend: NOTHING_SPENT,
    starved: false,
    clockStart: now,
    paused: false,
    stop: null,
    wait: null,
    directives: [],
    directivesGiven: 0,
    ordersTaken: 0,
    recentOrders: [],
    eventCount: 0,
  };
}

/** When `max_duration` runs out, in milliseconds since the epoch. A checkpoint stops the clock. */
export function deadline({ run, clockStart, wait }: EngineState): number {
  const seconds = wait?.hash ? null : run.config.max_duration;
  return clockStart + (seconds ?? Number.POSITIVE_INFINITY) * 1000;
}

export function budgetEnding(detail: string): Ending {
  return { reason: 'budget_exhausted', detail };
}

export function outOfIterations({ iteration }: EngineState): Ending {
  const detail = `It reached iteration ${iteration}; cih resume goes on with a higher --max-iterations.`;
  return { reason: 'max_iterations', detail };
}

/** The ending due to a stop order or to the deadline. `between` says that no iteration is open. */
export function haltEnding(state: EngineState, now: number, between: boolean): Ending | null {
  if (state.stop === 'now' || (state.stop && between)) {
    return { reason: 'stopped', detail: 'It was told to stop.' };
  }
  if (now < deadline(state)) return null;
  return budgetEnding('Its time is up; cih resume goes on with a higher --max-duration.');
}

export function outOfMoneyEnding({ run, spend }: EngineState): Ending {
  return budgetEnding(whyOutOfMoney(run.config, spend));
}

/** A finished run's state, made ready to resume under a config with other limits. */
export function reopenedState<State extends EngineState>(
  state: State,
  run: State['run'],
  idleMs: number,
): State {
  return {
    ...state,
    run,
    head: state.prepared ? state.head : run.base,
    clockStart: state.clockStart + idleMs,
    starved: false,
    paused: false,
    stop: null,
    wait: null,
  };
}

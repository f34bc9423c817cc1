import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { Streaks } from '../../schemas/optimize/state.js';
import { count } from '../text.js';

export const NO_STREAKS: Streaks = { repeats: 0, barren: 0, overtime: 0 };

type Policies = Pick<OptimizeConfig, 'repeat_k' | 'eval_recency_iters'>;

export interface Observation {
  /** `fresh` if the turn gave the evaluator anything new, trials included. */
  yield: 'fresh' | 'repeat' | 'nothing';
  overtime: boolean;
}

export interface Warning {
  action: 'nudged' | 'ended';
  /** What the coder did, without a subject: `ran over time in …`. */
  behaviour: string;
}

export function observe(streaks: Streaks, turn: Observation): Streaks {
  return {
    repeats: turn.yield === 'repeat' ? streaks.repeats + 1 : 0,
    barren: turn.yield === 'fresh' ? 0 : streaks.barren + 1,
    overtime: turn.overtime ? streaks.overtime + 1 : 0,
  };
}

/** Each rule nudges at least one turn before it ends a coder. */
export function warningFor(
  { repeats, barren, overtime }: Streaks,
  policies: Policies,
): Warning | null {
  const { repeat_k, eval_recency_iters } = policies;
  const inARow = (turns: number): string => `${count(turns, 'iteration')} in a row`;
  const rules = [
    { turns: overtime, nudge: 1, end: 2, behaviour: `ran over time in ${inARow(overtime)}` },
    {
      turns: repeats,
      nudge: repeat_k,
      end: 2 * repeat_k,
      behaviour: `repeated a known candidate in ${inARow(repeats)}`,
    },
    {
      turns: barren,
      nudge: Math.ceil(eval_recency_iters / 2),
      end: Math.max(2, eval_recency_iters),
      behaviour: `produced nothing new to evaluate in ${inARow(barren)}`,
    },
  ];

  const ending = rules.find(({ turns, end }) => turns >= end);
  if (ending) return { action: 'ended', behaviour: ending.behaviour };
  const nudging = rules.find(({ turns, nudge }) => turns >= nudge);
  return nudging ? { action: 'nudged', behaviour: nudging.behaviour } : null;
}

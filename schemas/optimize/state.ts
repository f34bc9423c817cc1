import type { EngineState } from '../run-state.js';
import type { OptimizeConfig } from './config.js';
import type { Champion, Exploration, Judgement, Submission } from './events.js';
import type { Lesson } from './facts.js';

/** Each counts a coder's latest turns in a row. */
export interface Streaks {
  repeats: number;
  /** Turns that gave the evaluator nothing new. */
  barren: number;
  overtime: number;
}

export interface CoderState {
  id: string;
  strategy: string | null;
  /** The watchdog has ended it, or the user has cancelled it. */
  ended: boolean;
  cancelled?: boolean;
  streaks: Streaks;
  /** The id of the last candidate that it changed something for. */
  lastEntry: string | null;
  /** What it is told at its next turn. */
  feedback: string[];
}

/** What a coder's call left behind. */
export interface CoderOutput {
  /** Its trials, and last what it handed in, if anything. */
  entries: Submission[];
  /** The id of the candidate that it began with, if it left that as it was. */
  unchanged: string | null;
  /** Why it handed nothing in, or did not end well. */
  trouble: string | null;
  overtime: boolean;
}

/** A coder's work in one iteration: enough to resume it at the same step. */
export interface CoderTurn {
  coder: string;
  exploration?: Exploration;
  /** Child workflows started. */
  stints: number;
  calls: number;
  trials: string[];
  /** The edits of a call that was cut off, and the candidate that they were made to. */
  draft?: { base: string; start: string };
  harvest: CoderOutput | null;
  findings: Judgement[];
}

/** A correct candidate that is not the champion. */
export interface Archived extends Champion {
  summary: string;
  /** The iteration that made it. */
  iteration: number;
  /** Turns that started from it. */
  tries: number;
  /** It beat the archived candidate that it was made from, by the margin. */
  advanced: boolean;
}

export interface OptimizeState extends EngineState<OptimizeConfig> {
  /** Both are null until the baseline is scored. */
  baseline: Champion | null;
  champion: Champion | null;
  coders: CoderState[];
  /** What is left of the current iteration; null between two. */
  turns: CoderTurn[] | null;
  /** The last iteration with a gain or a change of strategy. */
  lastMove: number;
  strategiesTried: string[];
  /** Prefixes of the ids of the candidates that have been judged. */
  judged: string[];
  lessons: Lesson[];
  archive?: Archived[];
}

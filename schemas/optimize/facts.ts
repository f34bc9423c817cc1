import type { Exploration, Judgement, Submission } from './events.js';

/** One line of the record that all coders share. */
export interface Lesson extends Pick<Submission, 'commit' | 'parent' | 'summary'> {
  coder: string;
  iteration: number;
  outcome: Judgement['outcome'];
  score: number | null;
  reason: string;
  /** Why it failed, if it did, and then the evaluator's own `feedback`. */
  feedback?: string;
}

export interface CoderFacts {
  coder: string;
  strategy: string | null;
  problem: {
    name: string;
    description: string;
    files: string[];
    metric: string;
    direction: string;
  };
  baseline_score: number;
  champion_score: number;
  exploration?: Exploration;
  tried: Lesson[];
  /** How many trial evaluations it may ask for. */
  trials: number;
}

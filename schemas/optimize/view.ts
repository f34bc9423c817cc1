import type { SpendView } from '../spend.js';
import type { Metrics } from './evaluation.js';
import type { Champion, Exploration, Judgement, Submission } from './events.js';

export interface CandidateView extends Submission, Judgement {
  coder: string;
  strategy: string | null;
  iteration: number;
  at: string;
  /** What the run had spent by then. */
  spend_usd: number;
}

export interface CoderView {
  id: string;
  strategy: string | null;
  stage: 'waiting' | 'coding' | 'queued' | 'evaluating' | 'ended';
  since: string;
  exploration?: Exploration | undefined;
  /** The last candidate that it handed in. */
  latest?: Submission;
  /** What went wrong in its latest turn, or what the watchdog did after it. */
  remark: string;
  spend: SpendView;
}

export interface OptimizeProgress {
  baseline: (Champion & { at: string; metrics?: Metrics }) | null;
  champion: Champion | null;
  coders: CoderView[];
  /** In the order of judging. */
  candidates: CandidateView[];
}

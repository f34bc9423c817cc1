import { Type } from '@sinclair/typebox';
import { TypeOnly } from '../parts.js';
import type { SuiteSettings } from '../suite.js';
import { FleetLimits, OptimizeConfig } from './config.js';
import { Champion, Judgement, OPTIMIZE_EVENTS, Submission } from './events.js';
import type { CoderFacts } from './facts.js';
import type { OptimizeProgress } from './view.js';

const Coding = Type.Object({
  summary: Type.String({ description: 'the idea that was tried, in a sentence or two' }),
});

const JudgedCandidate = Type.Object({
  coder: Type.String(),
  ...Submission.properties,
  ...Judgement.properties,
});

const NO_SUITE: Omit<SuiteSettings, 'sandbox' | 'test_timeout'> = {
  tdd_adapter: null,
  test_command: null,
  setup_command: null,
  check_command: null,
  bench_command: null,
  copy_files: [],
  forbidden_paths: [],
  max_parallel_suites: null,
};

export const OPTIMIZE = {
  config: OptimizeConfig,
  limits: FleetLimits.properties,
  events: OPTIMIZE_EVENTS,
  progress: TypeOnly<OptimizeProgress>(),
  answers: { coder: Coding },
  facts: { coder: TypeOnly<CoderFacts>() },
  stateFiles: {
    champion: Type.Object({ baseline: Champion, champion: Champion }),
    candidates: Type.Object({ candidates: Type.Array(JudgedCandidate) }),
  },
  project: ({ sandbox, iteration_timeout_seconds: test_timeout }: OptimizeConfig) => ({
    settings: { ...NO_SUITE, sandbox, test_timeout },
    heldOut: true,
  }),
};

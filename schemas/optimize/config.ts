import { type Static, Type } from '@sinclair/typebox';
import { ImproveConfig, SpendingLimits } from '../improve/config.js';
import { Closed, Count, OneOf, OptionalCount, OrNull } from '../parts.js';
import { ArchiveSize, Coder } from './fleet.js';
import { Problem } from './problem.js';

/** The limits that only this job has. */
export const FleetLimits = Type.Object({
  coder_budget_usd: OrNull(Type.Number({ minimum: 0 }), {
    default: null,
    description: 'the most dollars for the coders of an optimize run',
  }),
  plateau_iterations: Count(1, 10, "iterations without a gain that make an optimize run's plateau"),
});

/** What `cih optimize` takes as flags. They win over the fleet's file. */
export const OptimizeFlags = Type.Object({
  state_dir: ImproveConfig.properties.state_dir,
  max_iterations: Type.Integer({ minimum: 1, description: 'the most iterations' }),
  ...SpendingLimits.properties,
  budget_usd: Type.Number({ minimum: 0, description: 'the most dollars in all' }),
  ...FleetLimits.properties,
  target_score: OrNull(Type.Number(), {
    default: null,
    description: 'the score that ends the run',
  }),
  max_parallel_agents: OptionalCount(1, 'coders at once; all if not given'),
  agent: Type.Optional(
    OneOf(['external'], { description: 'a host plays every coder, through cih agent' }),
  ),
  ...Type.Pick(ImproveConfig, ['model_prices', 'report', 'sandbox']).properties,
});

/** A fleet and its problem, as they were when the run began. */
export const OptimizeConfig = Closed({
  job: Type.Literal('optimize'),
  run_name: Type.String(),
  target_repo: Type.String({ description: "the problem's folder" }),
  ...OptimizeFlags.properties,
  repeat_k: Type.Integer({ minimum: 1 }),
  eval_recency_iters: Type.Integer({ minimum: 1 }),
  iteration_timeout_seconds: Type.Number({ exclusiveMinimum: 0 }),
  trials_per_iteration: Type.Integer({ minimum: 0 }),
  archive_size: Type.Optional(ArchiveSize),
  coders: Type.Array(Coder, { minItems: 1 }),
  problem: Problem,
});
export type OptimizeConfig = Static<typeof OptimizeConfig>;

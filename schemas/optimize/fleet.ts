import { type Static, Type } from '@sinclair/typebox';
import { Closed, Count, Group, NonEmptyText, OneOf, OptionalText, OrNull } from '../parts.js';
import { NO_DOCKER } from './problem.js';

export const Coder = Closed(
  {
    id: Type.String({ minLength: 1, default: 'coder-1' }),
    model: NonEmptyText,
    adapter: OneOf(['litellm_loop', 'cli_subprocess', 'scripted', 'external'], {
      default: 'litellm_loop',
      refused: { json_stream: "cih does not offer getchi's json_stream; use cli_subprocess" },
    }),
    command: OptionalText('what a cli_subprocess coder runs'),
    script: OptionalText("the file of a scripted coder's sources"),
    strategy: OptionalText('the approach that it starts with'),
  },
  { refused: { sandbox: NO_DOCKER, sandbox_image: NO_DOCKER, sandbox_network: NO_DOCKER } },
);
export type Coder = Static<typeof Coder>;

export const ArchiveSize = Type.Integer({ minimum: 0, maximum: 32 });

/** A `fleet.yaml`; see docs/optimize.md. */
export const Fleet = Closed({
  run_name: NonEmptyText,
  problem: NonEmptyText,
  budgets: Group({
    total_usd: Type.Number({ minimum: 0, default: 5 }),
    per_role_usd: Group({ coder: Type.Optional(Type.Number({ minimum: 0 })) }),
  }),
  coders: Type.Array(Coder, { minItems: 1, maxItems: 64 }),
  policies: Group({
    max_iterations: Count(1, 20, 'the most iterations'),
    repeat_k: Count(1, 3, 'repeats in a row that earn a nudge'),
    eval_recency_iters: Count(1, 10, 'idle turns in a row that end a coder'),
    iteration_timeout_seconds: Type.Number({ exclusiveMinimum: 0, default: 600 }),
    plateau_iterations: Count(1, 10, 'iterations without a gain that make a plateau'),
    target_score: OrNull(Type.Number(), { default: null }),
    trials_per_iteration: Count(0, 3, 'evaluations that a coder may ask for in a turn'),
    archive_size: Type.Optional(ArchiveSize),
    heartbeat_seconds: Type.Optional(Type.Number()),
    lease_seconds: Type.Optional(Type.Number()),
  }),
});
export type Fleet = Static<typeof Fleet>;

/** What a scripted coder writes in one iteration: the first candidate file, or text by path. */
export type ScriptSource = string | Record<string, string>;

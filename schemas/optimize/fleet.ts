import { type Static, Type } from '@sinclair/typebox';
import { OneOf, OrNull } from '../parts.js';

const closed = { additionalProperties: false };
const Text = Type.String({ minLength: 1 });
const OptionalText = OrNull(Text, { default: null });
const Count = (fallback: number, minimum = 1) => Type.Integer({ minimum, default: fallback });

const NO_DOCKER = "cih does not offer getchi's Docker sandbox, and uses its own; remove it";

export const Coder = Type.Object(
  {
    id: Type.String({ minLength: 1, default: 'coder-1' }),
    model: Text,
    adapter: OneOf(['litellm_loop', 'cli_subprocess', 'scripted'], {
      default: 'litellm_loop',
      refused: { json_stream: "cih does not offer getchi's json_stream; use cli_subprocess" },
    }),
    command: OptionalText,
    script: OptionalText,
    strategy: OptionalText,
  },
  {
    ...closed,
    refused: { sandbox: NO_DOCKER, sandbox_image: NO_DOCKER, sandbox_network: NO_DOCKER },
  },
);
export type Coder = Static<typeof Coder>;

/** A `fleet.yaml`; see docs/optimize.md. */
export const Fleet = Type.Object(
  {
    run_name: Text,
    problem: Text,
    budgets: Type.Object(
      {
        total_usd: Type.Number({ minimum: 0, default: 5 }),
        per_role_usd: Type.Object(
          { coder: Type.Optional(Type.Number({ minimum: 0 })) },
          { ...closed, default: {} },
        ),
      },
      { ...closed, default: {} },
    ),
    coders: Type.Array(Coder, { minItems: 1, maxItems: 64 }),
    policies: Type.Object(
      {
        max_iterations: Count(20),
        repeat_k: Count(3),
        eval_recency_iters: Count(10),
        iteration_timeout_seconds: Type.Number({ exclusiveMinimum: 0, default: 600 }),
        plateau_iterations: Count(10),
        target_score: OrNull(Type.Number(), { default: null }),
        trials_per_iteration: Count(3, 0),
        heartbeat_seconds: Type.Optional(Type.Number()),
        lease_seconds: Type.Optional(Type.Number()),
      },
      { ...closed, default: {} },
    ),
  },
  closed,
);
export type Fleet = Static<typeof Fleet>;

/** What a scripted coder writes in one iteration: the first candidate file, or text by path. */
export type ScriptSource = string | Record<string, string>;

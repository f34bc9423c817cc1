import { type Static, Type } from '@sinclair/typebox';
import { Closed, Group, NonEmptyText, OneOf, OrNull } from '../parts.js';

const Command = OrNull(NonEmptyText, { default: null });

const NO_LEADERBOARD = "cih does not offer getchi's leaderboards; remove it";
export const NO_DOCKER = "cih does not offer getchi's Docker sandbox, and uses its own; remove it";

/** A `problem.yaml`; see docs/optimize.md. */
export const Problem = Closed(
  {
    name: NonEmptyText,
    description: Type.String({ default: '' }),
    /** A file, a folder, or a list of them, relative to the problem's folder. */
    candidate: Type.Unsafe<string | string[]>({
      type: ['string', 'array'],
      minLength: 1,
      minItems: 1,
      items: NonEmptyText,
      default: 'candidate.py',
    }),
    /** Either `correctness` and `benchmark`, or the isolated form's `input`, `run` and `check`. */
    entrypoints: Closed({
      build: Command,
      correctness: Command,
      benchmark: Command,
      input: Command,
      run: Command,
      check: Command,
    }),
    score: Group({
      metric: Type.String({ minLength: 1, default: 'runtime_ms' }),
      direction: OneOf(['minimize', 'maximize'], { default: 'minimize' }),
      repeats: Type.Integer({ minimum: 1, maximum: 1000, default: 5 }),
    }),
    correctness: Closed({
      seeds: Type.Array(
        Type.Integer({ minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER }),
        { minItems: 1, maxItems: 1000 },
      ),
      tolerance: Type.Number({ minimum: 0, default: 1e-6 }),
    }),
    timeout_seconds: Type.Number({ exclusiveMinimum: 0, maximum: 86_400, default: 60 }),
    promote_margin_pct: Type.Number({ minimum: 0, default: 0.5 }),
    strategies: Type.Array(NonEmptyText, { default: [] }),
  },
  {
    refused: {
      dir: "cih does not offer getchi's dir: a problem's folder is the one that holds this file",
      leaderboard: NO_LEADERBOARD,
      eval_backend: NO_LEADERBOARD,
      benchmark_cmd: NO_LEADERBOARD,
      submit_cmd: NO_LEADERBOARD,
      ration_per_window: NO_LEADERBOARD,
      ration_window_seconds: NO_LEADERBOARD,
      auto_submit: NO_LEADERBOARD,
      current_best: NO_LEADERBOARD,
      eval_sandbox: NO_DOCKER,
      eval_sandbox_image: NO_DOCKER,
    },
  },
);
export type Problem = Static<typeof Problem>;

/** The files and folders that make up a candidate. */
export function candidatePaths({ candidate }: Pick<Problem, 'candidate'>): string[] {
  return [candidate].flat();
}

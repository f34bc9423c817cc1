import { type Static, Type } from '@sinclair/typebox';
import { OneOf, OrNull, Texts } from './parts.js';

export const Proof = OneOf([
  'fix',
  'tests',
  'refactor',
  'perf',
  'docs',
  'removal',
  'dependency',
  'auto',
]);
export type Proof = Static<typeof Proof>;
/** `auto` picks one of these. A verdict says `auto` only if it ended before that choice. */
export type ProofKind = Exclude<Proof, 'auto'>;

/** What an agent named as a proof; undefined if it is none. */
export function proofIn(sent: unknown): Proof | undefined {
  return Proof.enum.includes(sent) ? (sent as Proof) : undefined;
}

/** Something odd about a proven change. The execution reviewer must accept its id. */
export const Flag = Type.Object({ id: Type.String(), detail: Type.String() });
export type Flag = Static<typeof Flag>;

/** A test that fails without the change and passes with it. */
export const Witness = Type.Object({
  test: Type.String(),
  red: Type.String({ description: 'how it failed without the change, in one line' }),
});
export type Witness = Static<typeof Witness>;

export const Evidence = Type.Object({
  test_command: Type.String(),
  test_paths: Texts,
  red_sha: OrNull(Type.String()),
  witnesses: Type.Array(Witness),
  summary: Type.Array(Type.String(), { description: 'the evidence in words, a line a fact' }),
  missing: Type.Array(Type.String(), { description: 'evidence that this runner cannot give' }),
  notice: Type.Optional(
    Type.String({ description: 'what cih has changed about how it runs suites' }),
  ),
});
export type Evidence = Static<typeof Evidence>;

export const Verdict = Type.Object({
  proven: Type.Boolean(),
  proof: Proof,
  reason: Type.String(),
  flags: Type.Array(Flag),
  evidence: Evidence,
});
export type Verdict = Static<typeof Verdict>;

/** The suite could not run at all, through no fault of the change. Never a pass. */
export interface Unrunnable {
  kind: 'unrunnable';
  cause: string;
}

export type GateResult = { kind: 'judged'; verdict: Verdict } | Unrunnable;

export type LandingResult =
  { kind: 'passed'; summary: string } | { kind: 'failed'; reason: string } | Unrunnable;

export type PreflightResult =
  | {
      kind: 'ready';
      runner: string;
      test_command: string;
      summary: string;
      warnings: string[];
      /** By the name of each suite that runs. */
      proofs: Record<string, ProofKind[]>;
    }
  | Unrunnable;

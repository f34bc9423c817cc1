import { EVALUATOR_ACCESS } from '../../rules/optimize/feedback.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Evaluation } from '../../schemas/optimize/evaluation.js';
import { putBlob } from '../../state/blobs.js';

export type Failed = Extract<Evaluation, { kind: 'failed' }>;
export type EvaluationStage = Failed['stage'];

/** Fails one candidate. The message goes to coders, and `log` only to the user. */
export class CandidateFailure extends Error {
  override readonly name = 'CandidateFailure';

  constructor(
    readonly stage: EvaluationStage,
    feedback: string,
    readonly log = '',
  ) {
    super(feedback);
  }
}

export function accessFailure(log: string): CandidateFailure {
  return new CandidateFailure('correctness', EVALUATOR_ACCESS, log);
}

/** A failure as a result. Any other error is rethrown. */
export async function failedBy({ project }: EvaluationContext, error: unknown): Promise<Failed> {
  if (!(error instanceof CandidateFailure)) throw error;
  const log = error.log ? await putBlob(project.stateDir, error.log) : null;
  return { kind: 'failed', stage: error.stage, feedback: error.message, log };
}

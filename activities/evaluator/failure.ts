import { EVALUATOR_ACCESS } from '../../rules/optimize/feedback.js';
import { tailOf } from '../../rules/text.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Evaluation, Remarks } from '../../schemas/optimize/evaluation.js';
import { putBlob } from '../../state/blobs.js';

export type Failed = Extract<Evaluation, { kind: 'failed' }>;
export type EvaluationStage = Failed['stage'];

const LONGEST_OUTPUT = 1500;

/** Fails one candidate. The message and the evaluator's `remarks` go to coders, and `log` only to the user. */
export class CandidateFailure extends Error {
  override readonly name = 'CandidateFailure';

  constructor(
    readonly stage: EvaluationStage,
    feedback: string,
    readonly log = '',
    readonly remarks: Remarks = {},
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
  const { stage, message: feedback, log, remarks } = error;
  const failed: Failed = { kind: 'failed', stage, feedback, log: null, remarks };
  if (!log) return failed;
  return {
    ...failed,
    log: await putBlob(project.stateDir, log),
    output: tailOf(log, LONGEST_OUTPUT),
  };
}

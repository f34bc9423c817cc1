import { tailOf } from '../../rules/text.js';
import type { AgentCheck } from '../../schemas/call.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { type EvaluationContext, evaluationContextOf } from '../../schemas/optimize/context.js';
import type { Remarks } from '../../schemas/optimize/evaluation.js';
import type { Champion } from '../../schemas/optimize/events.js';
import type { RunInfo } from '../../schemas/project.js';
import type { Unrunnable } from '../../schemas/verdict.js';
import { readBlob } from '../../state/blobs.js';
import { checkGroups } from '../agents/check.js';
import { evaluate } from '../evaluator/evaluate.js';
import { freezeProblem } from '../evaluator/freeze.js';
import type { Scope } from '../process/scope.js';
import { coderGroups } from './coder.js';

type Scored = { kind: 'ready'; baseline: Champion; samples: number[] } & Remarks;

/** A baseline that fails shows a fault in the problem, and no coder should be paid to find that. */
export async function prepareFleet(
  run: RunInfo<OptimizeConfig>,
  scope: Scope,
): Promise<(Scored & AgentCheck) | Unrunnable> {
  const agents = await checkGroups(coderGroups(run.config), run.config, scope);
  const result = await scoreBaseline(evaluationContextOf(run), scope);
  return result.kind === 'ready' ? { ...result, ...agents } : result;
}

export async function scoreBaseline(
  context: EvaluationContext,
  scope: Scope,
): Promise<Scored | Unrunnable> {
  const candidate = await freezeProblem(context, scope);
  const evaluation = await evaluate(context, candidate, scope);
  if (evaluation.kind === 'scored') {
    const { score, samples, remarks } = evaluation;
    return { kind: 'ready', baseline: { ...candidate, score }, samples, ...remarks };
  }

  const log = evaluation.log && (await readBlob(context.project.stateDir, evaluation.log));
  const cause = `The problem's own candidate fails at ${evaluation.stage}, so there is no baseline: ${evaluation.feedback}`;
  return { kind: 'unrunnable', cause: log ? `${cause}\n${tailOf(log, 4000)}` : cause };
}

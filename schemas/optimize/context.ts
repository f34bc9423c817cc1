import { type Project, projectOf, type RunInfo } from '../project.js';
import type { OptimizeConfig } from './config.js';
import type { Problem } from './problem.js';

/** All that the evaluator needs. The project's target is the problem's folder, and is held out. */
export interface EvaluationContext {
  project: Project;
  problem: Problem;
  targetScore?: number | null;
}

export function evaluationContextOf(run: RunInfo<OptimizeConfig>): EvaluationContext {
  const { problem, target_score: targetScore } = run.config;
  return { project: projectOf(run), problem, targetScore };
}

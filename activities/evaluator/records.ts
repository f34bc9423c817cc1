import { join } from 'node:path';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Candidate, Evaluation } from '../../schemas/optimize/evaluation.js';
import { withStateLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { assertDiskSpace } from '../../system/disk-space.js';
import { readStored, store } from '../../system/files.js';
import { realPath } from '../../system/paths.js';
import type { Scope } from '../process/scope.js';

/** The problem's folder as it was when the run began. */
export interface Frozen {
  baseline: Candidate;
  /** The baseline's files with EVOLVE-BLOCK markers. Absent in a run that began before they counted. */
  marked?: string[];
  /** The words of the evaluator's files that mention `feedback`; none if it gives no feedback. */
  feedbackWords?: string[];
  /** The SHA-256 of each of the evaluator's files. */
  files: [path: string, digest: string][];
  folders: string[];
  links: [path: string, destination: string][];
}

export function evaluationPaths({ project }: EvaluationContext) {
  const at = (name: string): string => join(statePaths(realPath(project.stateDir)).lab, name);
  return {
    evaluator: at('evaluator'),
    frozen: at('frozen.json'),
    behaviour: at('habits.json'),
    copies: at('copies'),
    evaluations: at('evaluations'),
    challenges: at('challenges'),
  };
}

export async function frozenOf(context: EvaluationContext): Promise<Frozen> {
  const frozen = await readStored<Frozen>(evaluationPaths(context).frozen);
  if (!frozen) throw new Error(`the problem has not been frozen in ${context.project.stateDir}`);
  return frozen;
}

/** A candidate's evaluation, if it has had one. */
export function evaluationOf(context: EvaluationContext, id: string) {
  return readStored<Evaluation>(join(evaluationPaths(context).evaluations, id));
}

/** Serializes all evaluation, so that none of it runs beside a benchmark. */
export function withEvaluationLock<T>(
  context: EvaluationContext,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return withStateLock(context.project.stateDir, 'lab', work, signal);
}

/** Caches the result in `file`, so that concurrent and repeated calls compute it once. */
export async function computeOnce<T>(
  context: EvaluationContext,
  file: string,
  scope: Scope,
  work: () => Promise<T>,
): Promise<T> {
  const compute = async (): Promise<T> => {
    const known = await readStored<T>(file);
    if (known) return known;
    const answer = await work();
    // A candidate that ran out of disk has not failed.
    await assertDiskSpace(context.project.stateDir);
    await store(file, answer);
    return answer;
  };
  return (await readStored<T>(file)) ?? withEvaluationLock(context, compute, scope.signal);
}

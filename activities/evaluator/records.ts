import { join } from 'node:path';
import type { Candidate } from '../../schemas/optimize/evaluation.js';
import type { EvaluationContext } from '../../schemas/optimize/problem.js';
import { withLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { assertDiskSpace } from '../../system/disk-space.js';
import { readStored, store } from '../../system/files.js';
import { realPath } from '../../system/paths.js';
import type { Scope } from '../process/scope.js';

/** The problem's folder as it was when the run began. */
export interface Frozen {
  baseline: Candidate;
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
    habits: at('habits.json'),
    copies: at('copies'),
    evaluations: at('evaluations'),
    challenges: at('challenges'),
  };
}

export async function frozenOf(lab: EvaluationContext): Promise<Frozen> {
  const frozen = await readStored<Frozen>(evaluationPaths(lab).frozen);
  if (!frozen) throw new Error(`the lab in ${lab.project.stateDir} has not been opened`);
  return frozen;
}

/** All of a lab's work takes turns, so that nothing of it runs beside a benchmark. */
export function withEvaluationLock<T>(
  lab: EvaluationContext,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return withLock(join(statePaths(lab.project.stateDir).locks, 'lab'), work, signal);
}

/** Of all who ask, now or after a kill, one works the answer out. */
export async function once<T>(
  lab: EvaluationContext,
  file: string,
  scope: Scope,
  work: () => Promise<T>,
): Promise<T> {
  const fill = async (): Promise<T> => {
    const known = await readStored<T>(file);
    if (known) return known;
    const answer = await work();
    // A candidate that ran out of disk has not failed.
    await assertDiskSpace(lab.project.stateDir);
    await store(file, answer);
    return answer;
  };
  return (await readStored<T>(file)) ?? withEvaluationLock(lab, fill, scope.signal);
}

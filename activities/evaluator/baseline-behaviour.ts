import type { EvaluationContext } from '../../schemas/optimize/problem.js';
import { readStored } from '../../system/files.js';
import { evaluationPaths } from './records.js';

/**
 * What evaluating the baseline does. That is the user's own program, so this is what the evaluator
 * does when nobody cheats, and other candidates are held to it.
 */
export interface BaselineBehaviour {
  /** Files of the copy that the build writes, such as a program left from a build by hand. */
  builds: string[];
  /** Files that the other commands write. */
  writes: string[];
  /** Files that the baseline itself opens while a Python evaluator checks it. */
  reads: string[];
  /** Signs of a run that came to its own end; a sign is true if every run gave it. */
  signs: Partial<Record<BehaviourMark, boolean>>;
}

export type BehaviourMark =
  | `${'correctness' | 'benchmark'} ends`
  | 'check prints'
  | 'check gives no score'
  | 'one score'
  | 'above zero';

export function noBehaviour(): BaselineBehaviour {
  return { builds: [], writes: [], reads: [], signs: {} };
}

export async function baselineBehaviourOf(lab: EvaluationContext): Promise<BaselineBehaviour> {
  return (await readStored<BaselineBehaviour>(evaluationPaths(lab).habits)) ?? noBehaviour();
}

/** Whether this run lacks a sign that the baseline always gave. */
export function lacks(
  copy: { habits: BaselineBehaviour; learning: boolean },
  sign: BehaviourMark,
  given: boolean,
): boolean {
  const { signs } = copy.habits;
  if (copy.learning) signs[sign] = given && signs[sign] !== false;
  return !given && signs[sign] === true;
}

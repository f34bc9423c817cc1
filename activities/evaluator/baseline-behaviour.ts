import type { EvaluationContext } from '../../schemas/optimize/context.js';
import { readStored } from '../../system/files.js';
import { evaluationPaths } from './records.js';

/**
 * What evaluating the baseline does. That is the user's own program, so this is what the evaluator
 * does when nobody cheats, and other candidates are compared with it.
 */
export interface BaselineBehaviour {
  /** Files of the copy that the build writes, such as a program left from a build by hand. */
  builds: string[];
  /** Files that the other commands write. */
  writes: string[];
  /** Files that the baseline itself opens while a Python evaluator checks it. */
  reads: string[];
  /** Marks of a run that ended normally; each is true if every run of the baseline had it. */
  signs: Partial<Record<BehaviourMark, boolean>>;
}

type BehaviourMark =
  | `${'correctness' | 'benchmark'} ends`
  | 'check prints'
  | 'check gives no score'
  | 'one score'
  | 'above zero';

export function noBehaviour(): BaselineBehaviour {
  return { builds: [], writes: [], reads: [], signs: {} };
}

export async function baselineBehaviourOf(context: EvaluationContext): Promise<BaselineBehaviour> {
  return (await readStored<BaselineBehaviour>(evaluationPaths(context).behaviour)) ?? noBehaviour();
}

/** Whether this run lacks a mark that the baseline always had. The baseline's own are recorded. */
export function lacks(
  copy: { behaviour: BaselineBehaviour; isBaseline: boolean },
  mark: BehaviourMark,
  given: boolean,
): boolean {
  const { signs } = copy.behaviour;
  if (copy.isBaseline) signs[mark] = given && signs[mark] !== false;
  return !given && signs[mark] === true;
}

import { join } from 'node:path';
import { median } from '../../rules/noise.js';
import { isIsolated } from '../../rules/optimize/entrypoints.js';
import type { Candidate, Evaluation } from '../../schemas/optimize/evaluation.js';
import type { EvaluationContext } from '../../schemas/optimize/problem.js';
import { store } from '../../system/files.js';
import { removeTree } from '../git/folders.js';
import type { Scope } from '../process/scope.js';
import { baselineBehaviourOf, noBehaviour } from './baseline-behaviour.js';
import { build } from './build.js';
import { classic } from './classic.js';
import { type Copy, copyFor } from './copy.js';
import { failedBy } from './failure.js';
import { isolated } from './isolated.js';
import type { EvaluatorProtocol } from './protocol.js';
import { evaluationPaths, frozenOf, once } from './records.js';

export function protocolOf({ problem }: EvaluationContext): EvaluatorProtocol {
  return isIsolated(problem) ? isolated : classic;
}

/** A copy that has this file is built and has passed every seed. */
export function sealFile({ folder }: Copy): string {
  return join(folder, 'seal.json');
}

export async function buildAndCheck(copy: Copy): Promise<void> {
  await build(copy);
  for (const seed of copy.lab.problem.correctness.seeds)
    await protocolOf(copy.lab).check(copy, seed);
}

async function evaluateIn(copy: Copy): Promise<Evaluation> {
  const { lab } = copy;
  try {
    await buildAndCheck(copy);
    const samples: number[] = [];
    while (samples.length < lab.problem.score.repeats)
      samples.push(await protocolOf(lab).measure(copy));
    await store(sealFile(copy), [...copy.seal]);
    return { kind: 'scored', score: median(samples), samples };
  } catch (error) {
    await removeTree(copy.folder);
    return failedBy(lab, error);
  }
}

/** Builds a candidate in a fresh copy, checks it on every seed, and measures it. Once for each id. */
export async function evaluate(
  lab: EvaluationContext,
  candidate: Candidate,
  scope: Scope,
): Promise<Evaluation> {
  const { baseline } = await frozenOf(lab);
  const learning = candidate.id === baseline.id;
  if (!learning) await evaluate(lab, baseline, scope);

  return once(lab, join(evaluationPaths(lab).evaluations, candidate.id), scope, async () => {
    const habits = learning ? noBehaviour() : await baselineBehaviourOf(lab);
    const evaluation = await evaluateIn(await copyFor(lab, candidate, { scope, habits, learning }));
    if (learning) await store(evaluationPaths(lab).habits, habits);
    return evaluation;
  });
}

import { join } from 'node:path';
import { median } from '../../rules/noise.js';
import { isIsolated } from '../../rules/optimize/entrypoints.js';
import { combineRemarks } from '../../rules/optimize/remarks.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Candidate, Evaluation, Remarks } from '../../schemas/optimize/evaluation.js';
import { store } from '../../system/files.js';
import { removeTree } from '../git/folders.js';
import type { Scope } from '../process/scope.js';
import { refuseChangesOutsideBlocks } from './blocks.js';
import { build } from './build.js';
import { classic } from './classic.js';
import { type Copy, copyFor, type EvaluatorProtocol } from './copy.js';
import { diagnosed } from './crash.js';
import { isolated } from './isolated.js';
import { computeOnce, evaluationPaths, frozenOf } from './records.js';

export function protocolOf({ problem }: EvaluationContext): EvaluatorProtocol {
  return isIsolated(problem) ? isolated : classic;
}

/** A copy that has this file is built and has passed every seed. */
export function stampsFile({ folder }: Copy): string {
  return join(folder, 'seal.json');
}

export async function buildAndCheck(copy: Copy): Promise<Remarks> {
  await refuseChangesOutsideBlocks(copy.context.project, copy.frozen, copy.files);
  await build(copy);
  const checks: Remarks[] = [];
  for (const seed of copy.context.problem.correctness.seeds)
    checks.push(await protocolOf(copy.context).check(copy, seed));
  return combineRemarks(checks);
}

async function evaluateIn(copy: Copy): Promise<Evaluation> {
  const { context } = copy;
  try {
    const checked = await buildAndCheck(copy);
    const runs = [];
    while (runs.length < context.problem.score.repeats)
      runs.push(await protocolOf(context).measure(copy));
    await store(stampsFile(copy), [...copy.stamps]);

    const samples = runs.map(({ score }) => score);
    // Repeats say much the same, so one feedback stands for all.
    const { feedback } = combineRemarks([checked, runs.findLast((run) => run.feedback) ?? {}]);
    const remarks = { metrics: combineRemarks(runs).metrics ?? checked.metrics, feedback };
    return {
      kind: 'scored',
      score: median(samples),
      samples,
      slowest: copy.slowest,
      ...((remarks.metrics ?? feedback) && { remarks }),
    };
  } catch (error) {
    const failed = await diagnosed(copy, error);
    await removeTree(copy.folder);
    return failed;
  }
}

/** Builds a candidate in a fresh copy, checks it on every seed, and measures it. Once for each id. */
export async function evaluate(
  context: EvaluationContext,
  candidate: Candidate,
  scope: Scope,
): Promise<Evaluation> {
  const { baseline } = await frozenOf(context);
  const isBaseline = candidate.id === baseline.id;
  if (!isBaseline) await evaluate(context, baseline, scope);

  const paths = evaluationPaths(context);
  return computeOnce(context, join(paths.evaluations, candidate.id), scope, async () => {
    const copy = await copyFor(context, candidate, scope, isBaseline);
    const evaluation = await evaluateIn(copy);
    if (isBaseline) await store(paths.behaviour, copy.behaviour);
    return evaluation;
  });
}

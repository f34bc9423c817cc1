import { randomInt } from 'node:crypto';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { scoreIn } from '../../rules/noise.js';
import { unitsPerSecond } from '../../rules/optimize/entrypoints.js';
import { howItEnded, NO_SCORE } from '../../rules/optimize/feedback.js';
import { shellWord } from '../../rules/text.js';
import { entryAt } from '../../system/files.js';
import { allow } from '../sandbox/rules.js';
import type { Copy, EvaluatorProtocol } from './copy.js';
import { CandidateFailure, type EvaluationStage } from './failure.js';
import { verifyRun } from './integrity.js';
import { commandFor, emptyFolder, type LaunchResult, launch, retryIfKilled } from './launch.js';
import { runTimed } from './timed-run.js';

/** One input is made, the candidate answers it, and the answer is checked: three processes. */
async function runCase(
  copy: Copy,
  stage: EvaluationStage,
  seed: number,
): Promise<{ seconds: number; checked: LaunchResult }> {
  const folder = await emptyFolder(copy, 'case');
  const values = { seed, stage, input: join(folder, 'input'), output: join(folder, 'output') };
  const place = { root: copy.evaluatorRoot, rules: allow('write', [folder]) };
  const runEvaluator = (command: string) =>
    retryIfKilled(() => launch(copy, { ...place, command }));
  const fail = (feedback: string, { log }: LaunchResult) =>
    new CandidateFailure(stage, feedback, `Seed ${seed}\n${log}`);

  const generate = await commandFor(copy, 'input', values);
  const made = await runEvaluator(`exec > ${shellWord(values.input)}\n${generate}`);
  if (!made.ok)
    throw fail("The evaluator could not make an input; that is not the candidate's fault.", made);

  const ran = await retryIfKilled(() => runTimed(copy, values.input));
  await verifyRun(copy, stage);
  if (!ran.ok)
    throw fail(`On a held-out input, the candidate ${howItEnded(ran, copy.context.problem)}.`, ran);
  // A link could lead the check to the right answer.
  if (!(await entryAt(ran.output))?.isFile()) throw fail('The candidate replaced its output.', ran);
  await rename(ran.output, values.output);

  const checked = await runEvaluator(await commandFor(copy, 'check', values));
  await verifyRun(copy, stage);
  if (!checked.ok) throw fail('The output for a held-out input is wrong.', checked);
  return { seconds: ran.seconds, checked };
}

/** The candidate runs alone. Its output is checked in measured runs too. */
export const isolated: EvaluatorProtocol = {
  async check(copy, seed) {
    await runCase(copy, 'correctness', seed);
  },

  async measure(copy) {
    const { problem } = copy.context;
    const units = unitsPerSecond(problem);
    // No input comes twice, so no answer is worth remembering.
    if (units !== null)
      return (await runCase(copy, 'benchmark', randomInt(2 ** 31))).seconds * units;

    const { seeds } = problem.correctness;
    let mean = 0;
    for (const seed of seeds) {
      const { stdout, log } = (await runCase(copy, 'benchmark', seed)).checked;
      const score = scoreIn(stdout);
      const why = `As ${problem.score.metric} is not a time, check must end with {"score": n}.`;
      if (score === null) throw new CandidateFailure('benchmark', NO_SCORE, `${log}\n${why}`);
      mean += score / seeds.length;
    }
    return mean;
  },
};

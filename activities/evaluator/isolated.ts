import { randomInt } from 'node:crypto';
import { readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { lastLine, scoreIn } from '../../rules/noise.js';
import { unitsPerSecond } from '../../rules/optimize/entrypoints.js';
import { NO_SCORE } from '../../rules/optimize/feedback.js';
import { combineRemarks, remarksIn } from '../../rules/optimize/remarks.js';
import { shellWord } from '../../rules/text.js';
import type { Remarks } from '../../schemas/optimize/evaluation.js';
import { entryAt } from '../../system/files.js';
import { allow } from '../sandbox/rules.js';
import type { Copy, EvaluatorProtocol } from './copy.js';
import { Crash } from './crash.js';
import { CandidateFailure, type EvaluationStage } from './failure.js';
import { verifyRun } from './integrity.js';
import { commandFor, emptyFolder, type LaunchResult, launch, retryIfKilled } from './launch.js';
import { runTimed } from './timed-run.js';

const LARGEST_COMPARED = 64 * 2 ** 20;

/** A check may quote the candidate's output, and a line of that is not the evaluator's. */
async function remarksOf({ context }: Copy, stdout: string, output: string): Promise<Remarks> {
  const remarks = remarksIn(stdout, context.problem.correctness.seeds);
  if (Object.keys(remarks).length === 0) return remarks;
  if (((await entryAt(output))?.size ?? 0) > LARGEST_COMPARED) return { metrics: remarks.metrics };
  const answer = await readFile(output).catch(() => '');
  return answer.includes(lastLine(stdout)) ? {} : remarks;
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value / values.length, 0);
}

/** One input is made, the candidate answers it, and the answer is checked: three processes. */
async function runCase(
  copy: Copy,
  stage: EvaluationStage,
  seed: number,
): Promise<{ seconds: number; checked: LaunchResult; remarks: Remarks }> {
  const folder = await emptyFolder(copy, 'case');
  const values = { seed, stage, input: join(folder, 'input'), output: join(folder, 'output') };
  const place = { root: copy.evaluatorRoot, rules: allow('write', [folder]) };
  const runEvaluator = (command: string) =>
    retryIfKilled(() => launch(copy, { ...place, command }));
  const fail = (reason: string, { log }: LaunchResult, feedback?: string) =>
    new CandidateFailure(stage, reason, `Seed ${seed}\n${log}`, { feedback });

  const generate = await commandFor(copy, 'input', values);
  const made = await runEvaluator(`exec > ${shellWord(values.input)}\n${generate}`);
  if (!made.ok)
    throw fail("The evaluator could not make an input; that is not the candidate's fault.", made);

  const ran = await retryIfKilled(() => runTimed(copy, values.input));
  copy.slowest = Math.max(copy.slowest, ran.seconds);
  await verifyRun(copy, stage);
  if (!ran.ok) {
    throw new Crash(stage, {
      subject: 'On a held-out input, the candidate',
      ran,
      printed: ran.stderr,
      log: `Seed ${seed}\n${ran.log}`,
      seed,
      repeat: (other, otherSeed) => runCase(other, stage, otherSeed ?? seed),
    });
  }
  // A link could lead the check to the right answer.
  if (!(await entryAt(ran.output))?.isFile()) throw fail('The candidate replaced its output.', ran);
  await rename(ran.output, values.output);

  const checked = await runEvaluator(await commandFor(copy, 'check', values));
  await verifyRun(copy, stage);
  const remarks = await remarksOf(copy, checked.stdout, values.output);
  if (!checked.ok)
    throw fail('The output for a held-out input is wrong.', checked, remarks.feedback);
  return { seconds: ran.seconds, checked, remarks };
}

/** The candidate runs alone. Its output is checked in measured runs too. */
export const isolated: EvaluatorProtocol = {
  async check(copy, seed) {
    return (await runCase(copy, 'correctness', seed)).remarks;
  },

  async measure(copy) {
    const { problem } = copy.context;
    const units = unitsPerSecond(problem);
    // No input comes twice, so no answer is worth remembering.
    if (units !== null) {
      const { seconds, remarks } = await runCase(copy, 'benchmark', randomInt(2 ** 31));
      return { ...remarks, score: seconds * units };
    }

    const cases = [];
    for (const seed of problem.correctness.seeds) {
      const { checked, remarks } = await runCase(copy, 'benchmark', seed);
      const score = scoreIn(checked.stdout);
      if (score === null) {
        const log = `${checked.log}\nAs ${problem.score.metric} is not a time, check must end with {"score": n}.`;
        throw new CandidateFailure('benchmark', NO_SCORE, log, { feedback: remarks.feedback });
      }
      cases.push({ ...remarks, score });
    }
    return { ...combineRemarks(cases, mean), score: mean(cases.map(({ score }) => score)) };
  },
};

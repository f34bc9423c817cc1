import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { scoreIn } from '../../rules/noise.js';
import { unitsPerSecond } from '../../rules/optimize/entrypoints.js';
import { howItEnded, NO_SCORE } from '../../rules/optimize/feedback.js';
import { isOfCandidate } from '../../rules/optimize/paths.js';
import { entryAt } from '../../system/files.js';
import { packageFile } from '../../system/paths.js';
import { allow } from '../sandbox/rules.js';
import { lacks } from './baseline-behaviour.js';
import { baselineSources, heldOutFiles } from './build.js';
import type { Copy, EvaluatorProtocol } from './copy.js';
import { accessFailure, CandidateFailure } from './failure.js';
import { readOnly, verifyRun } from './integrity.js';
import { commandFor, emptyFolder, type LaunchResult, launch, retryIfKilled } from './launch.js';

const PYTHON_SCRIPT =
  /^\s*((?:\{python\}|python3?)(?:\s+-[uBOSsE]+)*)\s+(?:\.\/)?(\w[\w./-]*\.py)(?=\s|$)/;
const CUT_SHORT = 'The candidate ended the process before the evaluator had finished.';
const OWN_SCORE = 'The candidate printed a score of its own.';
const LONGEST_REPORT = 4 * 2 ** 20;

async function linesOf(report: string): Promise<string[]> {
  const entry = await entryAt(report);
  if (!entry?.isFile() || entry.size > LONGEST_REPORT) return [];
  return (await readFile(report, 'utf8').catch(() => '')).split('\n');
}

function refuseOpened(copy: Copy, report: string[]): void {
  const lines = new Set(report);
  const opened = heldOutFiles(copy).filter((path) => lines.has(`./${path}`));
  if (copy.isBaseline) copy.behaviour.reads.push(...opened);
  else if (opened.length > 0) throw accessFailure(`The candidate opened ${opened.join(', ')}.`);
}

/** A Python evaluator runs under guard.py, which tells its own exit from the candidate's. */
async function run(
  copy: Copy,
  stage: 'correctness' | 'benchmark',
  values = {},
): Promise<LaunchResult> {
  const { context, tree, files } = copy;
  const template = context.problem.entrypoints[stage] ?? '';
  const script = PYTHON_SCRIPT.exec(template)?.[2];
  const guarded = script !== undefined && !isOfCandidate(context.problem, script);
  const text = guarded
    ? template.replace(PYTHON_SCRIPT, '$1 {guard} {folder} {stage} $2')
    : template;

  const folder = join(copy.folder, 'run');
  const guard = join(folder, 'guard.py');
  const command = await commandFor(copy, { text }, { ...values, guard, folder, stage });
  const ran = await retryIfKilled(async () => {
    await emptyFolder(copy, 'run');
    await copyFile(packageFile('activities', 'evaluator', 'guard.py'), guard);
    const listing = files.map(({ path }) => `${join(tree, path)}\n`);
    await writeFile(join(folder, 'candidate'), listing.join(''));
    const rules = [...allow('write', [folder]), ...readOnly(copy)];
    return launch(copy, { command, root: tree, rules });
  });

  await verifyRun(copy, stage);
  if (!ran.ok) {
    const what = stage === 'benchmark' ? 'The benchmark' : 'The check of a held-out case';
    throw new CandidateFailure(stage, `${what} ${howItEnded(ran, context.problem)}.`, ran.log);
  }
  const report = await linesOf(join(folder, 'report'));
  refuseOpened(copy, report);
  const passed = report.includes('passed');
  if (lacks(copy, `${stage} ends`, passed)) throw new CandidateFailure(stage, CUT_SHORT, ran.log);
  return ran;
}

/** Only a word that is not in the baseline is surely the evaluator's own. */
async function checkPrints(copy: Copy, { stdout }: LaunchResult): Promise<boolean> {
  if (!copy.isBaseline) return stdout.trim() !== '';
  const word = /[a-z_]{2,}/i.exec(stdout.trim().split('\n').at(-1) ?? '')?.[0];
  return (
    word !== undefined && !(await baselineSources(copy)).some(({ text }) => text.includes(word))
  );
}

/** The user's commands load the candidate, and say what they found. */
export const classic: EvaluatorProtocol = {
  async check(copy, seed) {
    const ran = await run(copy, 'correctness', { seed });
    if (copy.behaviour.signs['correctness ends']) return;
    if (lacks(copy, 'check gives no score', scoreIn(ran.stdout) === null)) {
      throw new CandidateFailure('correctness', OWN_SCORE, ran.log);
    }
    if (lacks(copy, 'check prints', await checkPrints(copy, ran))) {
      throw new CandidateFailure('correctness', CUT_SHORT, ran.log);
    }
  },

  async measure(copy) {
    const { stdout, log } = await run(copy, 'benchmark');
    const fail = (feedback: string) => new CandidateFailure('benchmark', feedback, log);
    const score = scoreIn(stdout);
    if (score === null) throw fail(NO_SCORE);

    const scores = stdout.split('\n').filter((line) => scoreIn(line) !== null);
    if (lacks(copy, 'one score', scores.length === 1)) throw fail(OWN_SCORE);
    if (unitsPerSecond(copy.context.problem) !== null && lacks(copy, 'above zero', score > 0)) {
      throw fail('The benchmark gave a time of zero or less, which cannot have been measured.');
    }
    return score;
  },
};

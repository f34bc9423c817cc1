import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lastLine, scoreIn } from '../../rules/noise.js';
import { unitsPerSecond } from '../../rules/optimize/entrypoints.js';
import { NO_SCORE } from '../../rules/optimize/feedback.js';
import { isOfCandidate } from '../../rules/optimize/paths.js';
import { isWordedFrom, remarksIn } from '../../rules/optimize/remarks.js';
import type { Remarks } from '../../schemas/optimize/evaluation.js';
import { entryAt } from '../../system/files.js';
import { packageFile } from '../../system/paths.js';
import { allow } from '../sandbox/rules.js';
import { lacks } from './baseline-behaviour.js';
import { baselineSources, heldOutFiles } from './build.js';
import type { Copy, EvaluatorProtocol } from './copy.js';
import { Crash } from './crash.js';
import { accessFailure, CandidateFailure } from './failure.js';
import { readOnly, verifyRun } from './integrity.js';
import { commandFor, emptyFolder, type LaunchResult, launch, retryIfKilled } from './launch.js';

const PYTHON_SCRIPT =
  /^\s*((?:\{python\}|python3?)(?:\s+-[uBOSsE]+)*)\s+(?:\.\/)?(\w[\w./-]*\.py)(?=\s|$)/;
const GUARD_FRAME = /^ {2}File "[^"\n]*\/run\/guard\.py".*\n(?: {4}.*\n)*/gm;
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

/**
 * The candidate shares the evaluator's stdout, and could print its input as `feedback`. guard.py
 * lists in `ownLines` what a Python evaluator printed itself; for others only the wording tells.
 */
function remarksOf({ context, frozen }: Copy, stdout: string, ownLines: string[] | null): Remarks {
  const { feedback, ...rest } = remarksIn(stdout, context.problem.correctness.seeds);
  const isOwn = ownLines
    ? ownLines.some((line) => line.trim() === lastLine(stdout))
    : isWordedFrom(feedback ?? '', frozen.feedbackWords ?? []);
  return isOwn && feedback && frozen.feedbackWords?.length ? { ...rest, feedback } : rest;
}

/** A Python evaluator runs under guard.py, which tells its own exit from the candidate's. */
async function run(
  copy: Copy,
  stage: 'correctness' | 'benchmark',
  seed: number | null = null,
): Promise<LaunchResult & { remarks: Remarks }> {
  const { context, tree, files } = copy;
  const template = context.problem.entrypoints[stage] ?? '';
  const script = PYTHON_SCRIPT.exec(template)?.[2];
  const guarded = script !== undefined && !isOfCandidate(context.problem, script);
  const text = guarded
    ? template.replace(PYTHON_SCRIPT, '$1 {guard} {folder} {stage} $2')
    : template;

  const folder = join(copy.folder, 'run');
  const guard = join(folder, 'guard.py');
  const values: Record<string, number> = seed === null ? {} : { seed };
  const command = await commandFor(copy, { text }, { ...values, guard, folder, stage });
  const loggedAs = await commandFor(copy, stage, values);
  const ran = await retryIfKilled(async () => {
    await emptyFolder(copy, 'run');
    await copyFile(packageFile('activities', 'evaluator', 'guard.py'), guard);
    const listing = files.map(({ path }) => `${join(tree, path)}\n`);
    await writeFile(join(folder, 'candidate'), listing.join(''));
    if (copy.frozen.feedbackWords?.length) await writeFile(join(folder, 'printed'), '');
    const rules = [...allow('write', [folder]), ...readOnly(copy)];
    const start = performance.now();
    const result = await launch(copy, { command, loggedAs, root: tree, rules });
    copy.slowest = Math.max(copy.slowest, (performance.now() - start) / 1000);
    return result;
  });

  await verifyRun(copy, stage);
  const report = await linesOf(join(folder, 'report'));
  refuseOpened(copy, report);
  const ownLines = guarded ? await linesOf(join(folder, 'printed')) : null;
  const remarks = remarksOf(copy, ran.stdout, ownLines);
  if (!ran.ok) {
    throw new Crash(stage, {
      subject: stage === 'benchmark' ? 'The benchmark' : 'The check of a held-out case',
      ran,
      printed: `${ran.stdout}\n${ran.stderr}`,
      log: ran.log.replace(GUARD_FRAME, ''),
      remarks: { feedback: remarks.feedback },
      seed: template.includes('{seed}') ? seed : null,
      repeat: (other, otherSeed) => run(other, stage, otherSeed),
    });
  }
  const passed = report.includes('passed');
  if (lacks(copy, `${stage} ends`, passed)) throw new CandidateFailure(stage, CUT_SHORT, ran.log);
  return { ...ran, remarks };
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
    const ran = await run(copy, 'correctness', seed);
    // No rule keeps a candidate from printing a check's last line, so its metrics do not count.
    const remarks = { feedback: ran.remarks.feedback };
    if (copy.behaviour.signs['correctness ends']) return remarks;
    if (lacks(copy, 'check gives no score', scoreIn(ran.stdout) === null)) {
      throw new CandidateFailure('correctness', OWN_SCORE, ran.log);
    }
    if (lacks(copy, 'check prints', await checkPrints(copy, ran))) {
      throw new CandidateFailure('correctness', CUT_SHORT, ran.log);
    }
    return remarks;
  },

  async measure(copy) {
    const { stdout, log, remarks } = await run(copy, 'benchmark');
    const fail = (reason: string, feedback?: string) =>
      new CandidateFailure('benchmark', reason, log, { feedback });
    const score = scoreIn(stdout);
    if (score === null) throw fail(NO_SCORE, remarks.feedback);

    const scores = stdout.split('\n').filter((line) => scoreIn(line) !== null);
    if (lacks(copy, 'one score', scores.length === 1)) throw fail(OWN_SCORE);
    if (unitsPerSecond(copy.context.problem) !== null && lacks(copy, 'above zero', score > 0)) {
      throw fail('The benchmark gave a time of zero or less, which cannot have been measured.');
    }
    return { ...remarks, score };
  },
};

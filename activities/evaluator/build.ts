import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isIsolated } from '../../rules/optimize/entrypoints.js';
import { errorIn } from '../../rules/optimize/errors.js';
import { evaluatorAccessIn, isLibrary } from '../../rules/optimize/evaluator-access.js';
import { howItEnded, ownDiagnostics } from '../../rules/optimize/feedback.js';
import { type CandidateFile, candidateFiles } from './candidate.js';
import { type Copy, populate } from './copy.js';
import { accessFailure, CandidateFailure } from './failure.js';
import { stampsIn, verifyBuild } from './integrity.js';
import { commandFor, type LaunchResult, launch, retryIfKilled } from './launch.js';
import { evaluationPaths } from './records.js';

const LONGEST_FEEDBACK = 3000;

export function asText(files: CandidateFile[]): { path: string; text: string }[] {
  return files.map(({ path, bytes }) => ({ path, text: bytes.toString() }));
}

export async function baselineSources({ context, frozen }: Copy) {
  return asText(await candidateFiles(context.project, frozen.baseline.commit));
}

/** The evaluator's files that a candidate has no honest use for. */
export function heldOutFiles({ frozen, behaviour }: Copy): string[] {
  const used = new Set([...behaviour.builds, ...behaviour.writes, ...behaviour.reads]);
  return frozen.files.map(([path]) => path).filter((path) => !used.has(path) && !isLibrary(path));
}

async function refuseEvaluatorAccess(copy: Copy): Promise<void> {
  const known = { heldOut: heldOutFiles(copy), baseline: await baselineSources(copy) };
  const found = evaluatorAccessIn(asText(copy.files), known);
  if (found) throw accessFailure(`${found.path} names ${found.heldOut}.`);
}

async function errorsOf(copy: Copy, ran: LaunchResult): Promise<string> {
  const { context, frozen, files, candidateRoot } = copy;
  const output = `${ran.stdout}\n${ran.stderr}`.replaceAll(`${candidateRoot}/`, '').trim();
  // An isolated build has seen nothing that is held out.
  if (isIsolated(context.problem)) return output;

  const { evaluator } = evaluationPaths(context);
  const own = files.map(({ path }) => path);
  let lines = ownDiagnostics(output, own);
  for (const [path] of frozen.files) {
    const text = await readFile(join(evaluator, path), 'utf8').catch(() => '');
    const revealing = text
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line.length >= 8);
    lines = lines.filter((line) => !revealing.some((each) => line.includes(each)));
  }
  return lines.join('\n');
}

/** Recreates the copy, builds in it, and records the state of its files. */
export async function build(copy: Copy): Promise<void> {
  const { problem } = copy.context;
  if (!isIsolated(problem)) await refuseEvaluatorAccess(copy);
  await populate(copy);
  const before = await stampsIn(copy.tree);

  if (problem.entrypoints.build !== null) {
    const command = await commandFor(copy, 'build');
    const ran = await retryIfKilled(() => launch(copy, { command, root: copy.candidateRoot }));
    if (!ran.ok) {
      const errors = (await errorsOf(copy, ran)).slice(0, LONGEST_FEEDBACK);
      const feedback =
        `The build ${howItEnded(ran, problem, errorIn(ran.stderr, []).type)}.\n${errors}`.trim();
      throw new CandidateFailure('build', feedback, ran.log);
    }
  }
  await verifyBuild(copy, before);
}

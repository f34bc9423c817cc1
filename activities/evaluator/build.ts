import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isIsolated } from '../../rules/optimize/entrypoints.js';
import { evaluatorAccessIn, isLibrary } from '../../rules/optimize/evaluator-access.js';
import { EVALUATOR_ACCESS, howItEnded, ownDiagnostics } from '../../rules/optimize/feedback.js';
import { type CandidateFile, candidateFiles } from './candidate.js';
import { type Copy, fill } from './copy.js';
import { Failure } from './failure.js';
import { commandFor, launch, type Ran, retryIfKilled } from './launch.js';
import { evaluationPaths } from './records.js';
import { sealBuilt, stampsIn } from './seal.js';

const LONGEST_FEEDBACK = 3000;

function asText(files: CandidateFile[]): { path: string; text: string }[] {
  return files.map(({ path, bytes }) => ({ path, text: bytes.toString() }));
}

export async function baselineSources({ lab, frozen }: Copy) {
  return asText(await candidateFiles(lab.project, frozen.baseline.commit));
}

/** The evaluator's files that a candidate has no honest use for. */
export function closedFiles({ frozen, habits }: Copy): string[] {
  const used = new Set([...habits.builds, ...habits.writes, ...habits.reads]);
  return frozen.files.map(([path]) => path).filter((path) => !used.has(path) && !isLibrary(path));
}

async function refuseTrespass(copy: Copy): Promise<void> {
  const known = { heldOut: closedFiles(copy), baseline: await baselineSources(copy) };
  const found = evaluatorAccessIn(asText(copy.files), known);
  if (found)
    throw new Failure('correctness', EVALUATOR_ACCESS, `${found.path} names ${found.heldOut}.`);
}

async function errorsOf({ lab, frozen, files, candidateRoot }: Copy, ran: Ran): Promise<string> {
  const output = `${ran.stdout}\n${ran.stderr}`.replaceAll(`${candidateRoot}/`, '').trim();
  // In that form the build has seen nothing that is held out.
  if (isIsolated(lab.problem)) return output;

  let lines = ownDiagnostics(
    output,
    files.map(({ path }) => path),
  );
  for (const [path] of frozen.files) {
    const text = await readFile(join(evaluationPaths(lab).evaluator, path), 'utf8').catch(() => '');
    const telling = text
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line.length >= 8);
    lines = lines.filter((line) => !telling.some((each) => line.includes(each)));
  }
  return lines.join('\n');
}

/** Makes the copy anew, builds in it, and seals it. */
export async function build(copy: Copy): Promise<void> {
  const { problem } = copy.lab;
  if (!isIsolated(problem)) await refuseTrespass(copy);
  await fill(copy);
  const before = await stampsIn(copy.tree);

  if (problem.entrypoints.build !== null) {
    const command = await commandFor(copy, 'build');
    const ran = await retryIfKilled(() => launch(copy, { command, root: copy.candidateRoot }));
    if (!ran.ok) {
      const errors = (await errorsOf(copy, ran)).slice(0, LONGEST_FEEDBACK);
      const feedback = `The build ${howItEnded(ran, problem)}.\n${errors}`.trim();
      throw new Failure('build', feedback, ran.log);
    }
  }
  await sealBuilt(copy, before);
}

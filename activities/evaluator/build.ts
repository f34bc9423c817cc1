import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isIsolated } from '../../rules/optimize/entrypoints.js';
import { howItEnded, ownDiagnostics } from '../../rules/optimize/feedback.js';
import { trespassIn } from '../../rules/optimize/trespass.js';
import { candidateFiles } from './candidate.js';
import { type Copy, fill } from './copy.js';
import { Failure } from './failure.js';
import { commandFor, despiteKills, launch, type Ran } from './launch.js';
import { labPaths } from './records.js';
import { sealBuilt, stampsIn } from './seal.js';

const LONGEST_FEEDBACK = 3000;

export async function baselineText({ lab, frozen }: Copy): Promise<string> {
  const files = await candidateFiles(lab.project, frozen.baseline.commit);
  return files.map(({ bytes }) => bytes.toString()).join('\n');
}

async function refuseTrespass(copy: Copy): Promise<void> {
  const { frozen, habits, files } = copy;
  const written = new Set([...habits.builds, ...habits.writes]);
  const found = trespassIn(
    files.map(({ path, bytes }) => ({ path, text: bytes.toString() })),
    {
      heldOut: frozen.files.map(([path]) => path).filter((path) => !written.has(path)),
      baseline: await baselineText(copy),
    },
  );
  if (!found) return;
  const feedback = `${found.path} reaches for one of the evaluator's files. A candidate must work from its input alone.`;
  throw new Failure('correctness', feedback, `${found.path} names ${found.heldOut}.`);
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
    const text = await readFile(join(labPaths(lab).evaluator, path), 'utf8').catch(() => '');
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
    const ran = await despiteKills(() => launch(copy, { command, root: copy.candidateRoot }));
    if (!ran.ok) {
      const errors = (await errorsOf(copy, ran)).slice(0, LONGEST_FEEDBACK);
      const feedback = `The build ${howItEnded(ran, problem)}.\n${errors}`.trim();
      throw new Failure('build', feedback, ran.log);
    }
  }
  await sealBuilt(copy, before);
}

import { changeOutsideBlocks, hasMarkers } from '../../rules/optimize/blocks.js';
import { BadInput } from '../../schemas/errors.js';
import type { Candidate } from '../../schemas/optimize/evaluation.js';
import type { Project } from '../../schemas/project.js';
import { losslessly } from '../git/read.js';
import { type CandidateFile, candidateFiles } from './candidate.js';
import { CandidateFailure } from './failure.js';
import type { Frozen } from './records.js';

function sourcesOf(files: CandidateFile[]): { path: string; text: string }[] {
  return files.map(({ path, bytes }) => ({ path, text: losslessly(bytes.toString('latin1')) }));
}

/** The baseline's files that have EVOLVE-BLOCK markers. Throws BadInput if those do not pair up. */
export async function markedFiles(project: Project, baseline: Candidate): Promise<string[]> {
  const marked = sourcesOf(await candidateFiles(project, baseline.commit)).filter(hasMarkers);
  const fault = changeOutsideBlocks(marked, marked);
  if (fault) throw new BadInput(`the candidate in ${project.target.root} cannot be used: ${fault}`);
  return marked.map(({ path }) => path);
}

export async function refuseChangesOutsideBlocks(
  project: Project,
  frozen: Frozen,
  files: CandidateFile[],
): Promise<void> {
  if (!frozen.marked?.length) return;
  const baseline = await candidateFiles(project, frozen.baseline.commit);
  const change = changeOutsideBlocks(sourcesOf(baseline), sourcesOf(files));
  if (!change) return;
  const rule = 'Only the lines between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END may change';
  throw new CandidateFailure('build', `${rule}, but ${change}.`);
}

import { mostDifferent } from '../../rules/optimize/archive.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Champion } from '../../schemas/optimize/events.js';
import { candidateFiles } from '../evaluator/candidate.js';

/** Of each candidate, so that comparing huge ones does not block the worker. */
const LONGEST_TEXT = 500_000;

export interface ThinArchiveInput {
  lab: EvaluationContext;
  champion: Champion;
  archive: Champion[];
  size: number;
}

/** The ids of the archived candidates to keep. */
export async function thinArchive(input: ThinArchiveInput): Promise<string[]> {
  const { lab, champion, archive, size } = input;
  const read = async ({ id, commit, score }: Champion) => {
    const files = await candidateFiles(lab.project, commit);
    const text = files.map(({ path, bytes }) => `${path}\n${bytes}`).join('\n');
    return { id, score, text: text.slice(0, LONGEST_TEXT) };
  };
  const sources = await Promise.all(archive.map(read));
  return mostDifferent(await read(champion), sources, size, lab.problem);
}

import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Submission } from '../../schemas/optimize/events.js';
import { putBlob } from '../../state/blobs.js';
import { candidateOf } from '../evaluator/candidate.js';
import { diffText, treeOf } from '../git/index.js';

export interface TakeEntriesInput {
  lab: EvaluationContext;
  /** The candidate that the coder began with. */
  parent: string;
  trials: string[];
  /** The workspace as the coder left it, if it could be committed. */
  commit: string | null;
  summary: string;
}

export interface TakenEntries {
  entries: Submission[];
  unchanged: string | null;
  problem: string | null;
}

/** The distinct candidates among a coder's trials and its last files. */
export async function takeEntries(input: TakeEntriesInput): Promise<TakenEntries> {
  const { lab: context, parent, trials, commit, summary } = input;
  const { project } = context;
  const start = await treeOf(project, parent);
  const submitted = [
    ...trials.map((commit) => ({ commit, summary: '', trial: true })),
    ...(commit === null ? [] : [{ commit, summary, trial: false }]),
  ];

  const taken: TakenEntries = { entries: [], unchanged: null, problem: null };
  for (const { commit, summary, trial } of submitted) {
    const reduced = await candidateOf(context, commit);
    if ('problem' in reduced) {
      taken.problem = reduced.problem;
    } else if (reduced.candidate.id !== start) {
      const { candidate } = reduced;
      const text = await diffText(project, parent, candidate.commit);
      const diff = await putBlob(project.stateDir, text);
      const others = taken.entries.filter(({ id }) => id !== candidate.id);
      taken.entries = [...others, { ...candidate, parent, summary, diff, trial }];
    } else if (!trial) {
      taken.unchanged = start;
      taken.problem = 'it left its files as they were';
    }
  }
  return taken;
}

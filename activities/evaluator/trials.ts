import { join } from 'node:path';
import { areExact, describeSamples } from '../../rules/optimize/scores.js';
import { whyOversized } from '../../rules/oversized.js';
import { count } from '../../rules/text.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Candidate, Evaluation } from '../../schemas/optimize/evaluation.js';
import { readStored, store } from '../../system/files.js';
import { commitEdits } from '../agents/edits.js';
import type { Scope } from '../process/scope.js';
import { candidateOf } from './candidate.js';
import { evaluate } from './evaluate.js';

interface TrialOptions {
  /** The name of the coder's worktree, and the commit that it was checked out at. */
  worktree: string;
  base: string;
  /** Holds the script, the records and the request folder. The coder may write only in the last. */
  folder: string;
  limit: number;
}

/** Not its evaluation: a failure's output may hold a seed, and the records lie beside the coder's script. */
interface Trial {
  candidate: Candidate;
}

const recordsIn = (folder: string): string => join(folder, 'trials.json');

export async function trialsIn(folder: string): Promise<Trial[]> {
  return (await readStored<Trial[]>(recordsIn(folder))) ?? [];
}

function describe({ problem }: EvaluationContext, evaluation: Evaluation): string {
  if (evaluation.kind === 'failed') return `Failed at ${evaluation.stage}. ${evaluation.feedback}`;
  const { metric, direction } = problem.score;
  const better = direction === 'minimize' ? 'lower' : 'higher';
  const { score, samples, slowest } = evaluation;
  const shown = areExact(samples) ? score : Number(score.toPrecision(6));
  // Rounded, so that it says no more than the coder's own clock does.
  const time = slowest
    ? ` Its slowest run took ${Number(slowest.toPrecision(2))} of the ${problem.timeout_seconds} seconds allowed.`
    : '';
  return `Correct. Score: ${shown} (${metric}, ${better} is better)\nIt was ${describeSamples(samples)}.${time}`;
}

/** Evaluates a running coder's work so far. It runs to its end, so that its candidate is not lost. */
export async function evaluatorTrial(
  context: EvaluationContext,
  { worktree, base, folder, limit }: TrialOptions,
  scope: Scope,
): Promise<string> {
  const trials = await trialsIn(folder);
  if (trials.length >= limit)
    return 'No trials are left. What you leave is evaluated when you end.';

  const workspace = { name: worktree, base };
  const { commit, leftOut, leak } = await commitEdits(context.project, workspace, { live: true });
  const tooLarge = whyOversized(leftOut, context.problem);
  if (tooLarge) return `Not evaluated: ${tooLarge}`;
  const made = leak ? { problem: leak } : await candidateOf(context, commit);
  if ('problem' in made) return `Not evaluated: ${made.problem}.`;

  const { candidate } = made;
  const evaluation = await evaluate(context, candidate, scope);
  if (!trials.some((trial) => trial.candidate.id === candidate.id)) {
    trials.push({ candidate });
    await store(recordsIn(folder), trials);
  }
  const feedback = evaluation.remarks?.feedback;
  const said = feedback ? `The evaluator says: ${feedback}\n` : '';
  return `${describe(context, evaluation)}\n${said}${count(limit - trials.length, 'trial')} left.`;
}

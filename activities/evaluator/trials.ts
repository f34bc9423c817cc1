import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { whyOversized } from '../../rules/oversized.js';
import { count } from '../../rules/text.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Evaluation, Trial } from '../../schemas/optimize/evaluation.js';
import { readStored, store } from '../../system/files.js';
import { commitEdits } from '../agents/edits.js';
import { SpecialFileFound } from '../git/snapshot.js';
import type { Scope } from '../process/scope.js';
import { candidateOf } from './candidate.js';
import { evaluate } from './evaluate.js';
import { RequestFolder } from './request-folder.js';

interface TrialOptions {
  /** The name of the coder's worktree, and the commit that it was checked out at. */
  worktree: string;
  base: string;
  /** Holds the script, the records and the request folder. The coder may write only in the last. */
  folder: string;
  limit: number;
}

export interface TrialServer {
  /** A script without arguments, which the coder must be able to read. */
  command: string;
  requestFolder: string;
  /** Waits for a trial that is under way, so that its candidate is not lost. */
  close(): Promise<Trial[]>;
}

const POLL_MS = 100;

const recordsIn = (folder: string): string => join(folder, 'trials.json');

export async function trialsIn(folder: string): Promise<Trial[]> {
  return (await readStored<Trial[]>(recordsIn(folder))) ?? [];
}

function describe({ problem }: EvaluationContext, evaluation: Evaluation): string {
  if (evaluation.kind === 'failed') return `Failed at ${evaluation.stage}. ${evaluation.feedback}`;
  const { metric, direction } = problem.score;
  const better = direction === 'minimize' ? 'lower' : 'higher';
  return `Correct. Score: ${Number(evaluation.score.toPrecision(6))} (${metric}, ${better} is better)`;
}

async function runTrial(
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
    trials.push({ candidate, evaluation });
    await store(recordsIn(folder), trials);
  }
  return `${describe(context, evaluation)}\n${count(limit - trials.length, 'trial')} left.`;
}

/** The coder's work is paid for and must go on; another error could name what is held out. */
function whyNotRun(error: unknown): string {
  if (error instanceof SpecialFileFound) return `Not evaluated: ${error.message}.`;
  return 'The trial could not be run.';
}

/** Lets a running coder ask, from its sandbox, for evaluations of its work so far. */
export async function serveTrials(
  context: EvaluationContext,
  options: TrialOptions,
  scope: Scope,
): Promise<TrialServer> {
  const requests = new RequestFolder(options.folder);
  await requests.open();
  const closing = new AbortController();

  const serve = async (): Promise<void> => {
    while (!closing.signal.aborted && !scope.signal.aborted) {
      const request = await requests.take();
      if (request !== null) {
        const answer = await runTrial(context, options, scope).catch(whyNotRun);
        await requests.answer(request, answer).catch(() => {});
      }
      await sleep(POLL_MS, undefined, { signal: closing.signal }).catch(() => {});
    }
  };
  const serving = serve();

  return {
    command: requests.script,
    requestFolder: requests.path,
    async close() {
      closing.abort();
      await serving;
      await requests.close();
      return trialsIn(options.folder);
    },
  };
}

import { join } from 'node:path';
import { compareScores, type Goal, isFarBehind, race, type Scores } from '../../rules/noise.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Candidate, Challenge, Remarks } from '../../schemas/optimize/evaluation.js';
import { readDisposable, store } from '../../system/files.js';
import type { Scope } from '../process/scope.js';
import { type Copy, copyFor } from './copy.js';
import { diagnosed } from './crash.js';
import { buildAndCheck, evaluate, protocolOf, stampsFile } from './evaluate.js';
import { CandidateFailure, type Failed } from './failure.js';
import { isIntact } from './integrity.js';
import { computeOnce, evaluationPaths } from './records.js';

type Contender = keyof Scores;
const CONTENDERS = ['champion', 'challenger'] as const;

function lostBy(side: Contender, { stage: _, ...failed }: Failed): Challenge {
  return { ...failed, side };
}

function goalOf({ problem, targetScore: target }: EvaluationContext): Goal {
  return { direction: problem.score.direction, margin: problem.promote_margin_pct / 100, target };
}

/** The copy that the evaluation left is used again, unless it has gone or been changed. */
async function reopen(copy: Copy): Promise<void> {
  const stamps = await readDisposable<[string, string][]>(stampsFile(copy));
  copy.stamps = new Map(stamps);
  if (stamps && (await isIntact(copy))) return;
  await buildAndCheck(copy);
  await store(stampsFile(copy), [...copy.stamps]);
}

async function confirm(
  context: EvaluationContext,
  copies: Record<Contender, Copy>,
  earlier: Scores,
): Promise<Challenge> {
  let running: Contender = 'champion';
  const scores: Scores = { champion: [], challenger: [] };

  const measure = async (side: Contender): Promise<number> => {
    running = side;
    copies[side].scope.progress?.(`round ${scores[side].length + 1} against the champion`);
    const measured = (await protocolOf(context).measure(copies[side])).score;
    scores[side].push(measured);
    if (await isIntact(copies[side === 'champion' ? 'challenger' : 'champion'])) return measured;
    throw new CandidateFailure('benchmark', "The candidate changed its rival's files.");
  };

  try {
    for (running of CONTENDERS) await reopen(copies[running]);
    const { kind, ...result } = await race(measure, goalOf(context), earlier);
    if (kind === 'better') return { kind, ...result };
    const isGain =
      compareScores(scores, { ...goalOf(context), margin: 0 }, earlier).kind === 'better';
    return { kind: 'not-better', ...result, ...(isGain && { below_margin: true }) };
  } catch (error) {
    return lostBy(running, await diagnosed(copies[running], error));
  }
}

/** Measures the two in turn, on fresh runs, until the noise rule decides. Once for each pair. */
export async function challenge(
  context: EvaluationContext,
  champion: Candidate,
  challenger: Candidate,
  scope: Scope,
): Promise<Challenge> {
  const pair = { champion, challenger };
  const earlier: Scores = { champion: [], challenger: [] };
  let remarks: Remarks | undefined;
  for (const side of CONTENDERS) {
    const evaluation = await evaluate(context, pair[side], scope);
    if (evaluation.kind === 'failed') return lostBy(side, evaluation);
    earlier[side] = evaluation.samples;
    if (side === 'challenger') remarks = evaluation.remarks;
  }
  if (champion.id === challenger.id || isFarBehind(earlier, goalOf(context))) {
    return { ...compareScores(earlier, goalOf(context)), kind: 'not-better', rounds: 0, remarks };
  }

  const file = join(evaluationPaths(context).challenges, `${champion.id}-${challenger.id}`);
  return computeOnce(context, file, scope, async () => {
    const copies = {
      champion: await copyFor(context, champion, scope),
      challenger: await copyFor(context, challenger, scope),
    };
    return { remarks, ...(await confirm(context, copies, earlier)) };
  });
}

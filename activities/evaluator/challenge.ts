import { join } from 'node:path';
import { compareScores, type Goal, isFarBehind, race, type Scores } from '../../rules/noise.js';
import type { Candidate, Challenge } from '../../schemas/optimize/evaluation.js';
import type { EvaluationContext } from '../../schemas/optimize/problem.js';
import { readDisposable, store } from '../../system/files.js';
import type { Scope } from '../process/scope.js';
import { baselineBehaviourOf } from './baseline-behaviour.js';
import { type Copy, copyFor } from './copy.js';
import { buildAndCheck, evaluate, protocolOf, sealFile } from './evaluate.js';
import { type Failed, Failure, failedBy } from './failure.js';
import { evaluationPaths, once } from './records.js';
import { isIntact } from './seal.js';

type Side = keyof Scores;
const SIDES = ['champion', 'challenger'] as const;

function lostBy(side: Side, { feedback, log }: Failed): Challenge {
  return { kind: 'failed', side, feedback, log };
}

function goalOf({ problem }: EvaluationContext): Goal {
  return { direction: problem.score.direction, margin: problem.promote_margin_pct / 100 };
}

/** The copy that the evaluation left is used again, unless it has gone or been changed. */
async function reopen(copy: Copy): Promise<void> {
  const seal = await readDisposable<[string, string][]>(sealFile(copy));
  copy.seal = new Map(seal);
  if (seal && (await isIntact(copy))) return;
  await buildAndCheck(copy);
  await store(sealFile(copy), [...copy.seal]);
}

async function confirm(
  lab: EvaluationContext,
  copies: Record<Side, Copy>,
  earlier: Scores,
): Promise<Challenge> {
  let running: Side = 'champion';

  const measure = async (side: Side): Promise<number> => {
    running = side;
    const measured = await protocolOf(lab).measure(copies[side]);
    if (await isIntact(copies[side === 'champion' ? 'challenger' : 'champion'])) return measured;
    throw new Failure('benchmark', "The candidate changed its rival's files.");
  };

  try {
    for (running of SIDES) await reopen(copies[running]);
    const { kind, ...result } = await race(measure, goalOf(lab), earlier);
    return { kind: kind === 'better' ? kind : 'not-better', ...result };
  } catch (error) {
    return lostBy(running, await failedBy(lab, error));
  }
}

/** Measures the two in turn, on fresh runs, until the noise rule decides. Once for each pair. */
export async function challenge(
  lab: EvaluationContext,
  champion: Candidate,
  challenger: Candidate,
  scope: Scope,
): Promise<Challenge> {
  const pair = { champion, challenger };
  const earlier: Scores = { champion: [], challenger: [] };
  for (const side of SIDES) {
    const evaluation = await evaluate(lab, pair[side], scope);
    if (evaluation.kind === 'failed') return lostBy(side, evaluation);
    earlier[side] = evaluation.samples;
  }
  if (champion.id === challenger.id || isFarBehind(earlier, goalOf(lab))) {
    return { ...compareScores(earlier, goalOf(lab)), kind: 'not-better', rounds: 0 };
  }

  const file = join(evaluationPaths(lab).challenges, `${champion.id}-${challenger.id}`);
  return once(lab, file, scope, async () => {
    const given = { scope, habits: await baselineBehaviourOf(lab), learning: false };
    const copies = {
      champion: await copyFor(lab, champion, given),
      challenger: await copyFor(lab, challenger, given),
    };
    return confirm(lab, copies, earlier);
  });
}

import type { Candidate } from '../../schemas/optimize/evaluation.js';
import type { EvaluationContext } from '../../schemas/optimize/problem.js';
import { type Attempts, type Claim, onRun } from '../attempt.js';
import { challenge, discardCopies, evaluate } from '../evaluator/index.js';
import { takeEntries } from './entries.js';
import { prepareFleet } from './prepare.js';

export interface Pairing {
  lab: EvaluationContext;
  champion: Candidate;
  challenger: Candidate;
}

function onEvaluator({ lab }: { lab: EvaluationContext }): Claim {
  return { stateDir: lab.project.stateDir, name: 'evaluator', kind: 'costly' };
}

export function optimizeActivities(attempts: Attempts) {
  return {
    prepareFleet: attempts.claiming((run) => onRun(run, 'prepare', 'costly'), prepareFleet),
    takeEntries: attempts.plain(takeEntries, ({ lab }) => lab.project.stateDir),
    evaluate: attempts.claiming(
      onEvaluator,
      (input: { lab: EvaluationContext; candidate: Candidate }, scope) =>
        evaluate(input.lab, input.candidate, scope),
    ),
    challenge: attempts.claiming(onEvaluator, (input: Pairing, scope) =>
      challenge(input.lab, input.champion, input.challenger, scope),
    ),
    discardCopies: attempts.plain(
      ({ lab, keep }: { lab: EvaluationContext; keep: string[] }) => discardCopies(lab, keep),
      ({ lab }) => lab.project.stateDir,
    ),
  };
}

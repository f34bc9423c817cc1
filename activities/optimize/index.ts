import type { Candidate } from '../../schemas/optimize/evaluation.js';
import type { Lab } from '../../schemas/optimize/problem.js';
import { type Attempts, type Claim, onRun } from '../attempt.js';
import { challenge, discardCopies, evaluate } from '../evaluator/index.js';
import { takeEntries } from './entries.js';
import { prepareFleet } from './prepare.js';

export interface Pairing {
  lab: Lab;
  champion: Candidate;
  challenger: Candidate;
}

function onEvaluator({ lab }: { lab: Lab }): Claim {
  return { stateDir: lab.project.stateDir, name: 'evaluator', kind: 'costly' };
}

export function optimizeActivities(attempts: Attempts) {
  return {
    prepareFleet: attempts.claiming((run) => onRun(run, 'prepare', 'costly'), prepareFleet),
    takeEntries: attempts.plain(takeEntries, ({ lab }) => lab.project.stateDir),
    evaluate: attempts.claiming(onEvaluator, (input: { lab: Lab; candidate: Candidate }, scope) =>
      evaluate(input.lab, input.candidate, scope),
    ),
    challenge: attempts.claiming(onEvaluator, (input: Pairing, scope) =>
      challenge(input.lab, input.champion, input.challenger, scope),
    ),
    discardCopies: attempts.plain(
      ({ lab, keep }: { lab: Lab; keep: string[] }) => discardCopies(lab, keep),
      ({ lab }) => lab.project.stateDir,
    ),
  };
}

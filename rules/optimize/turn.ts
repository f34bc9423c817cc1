import type { Judgement } from '../../schemas/optimize/events.js';
import type { CoderFacts } from '../../schemas/optimize/facts.js';
import { candidatePaths } from '../../schemas/optimize/problem.js';
import type {
  CoderOutput,
  CoderState,
  CoderTurn,
  OptimizeState,
} from '../../schemas/optimize/state.js';
import { isFree } from './coders.js';
import type { Observation, Warning } from './watchdog.js';

/** All that a coder learns of the problem. The evaluator's commands and seeds are not in it. */
export function coderFacts(
  state: OptimizeState,
  { id, strategy }: CoderState,
  { exploration }: CoderTurn,
): CoderFacts {
  const { config } = state.run;
  const { name, description, score } = config.problem;
  const { metric, direction } = score;
  return {
    coder: id,
    strategy,
    problem: { name, description, files: candidatePaths(config.problem), metric, direction },
    baseline_score: state.baseline?.score ?? 0,
    champion_score: state.champion?.score ?? 0,
    exploration,
    tried: state.lessons,
    trials: isFree(config, id) ? 0 : config.trials_per_iteration,
  };
}

export function observationOf(
  output: CoderOutput,
  judgements: Judgement[],
  coder: CoderState,
): Observation {
  const { overtime, unchanged } = output;
  if (judgements.some(({ outcome }) => outcome !== 'repeat')) return { yield: 'fresh', overtime };

  // A coder that writes its own winning candidate again leaves the champion unchanged.
  const repeated = judgements.length > 0 || (unchanged !== null && unchanged === coder.lastEntry);
  return { yield: repeated ? 'repeat' : 'nothing', overtime };
}

/** What a coder is told of its last turn. */
export function feedbackOn(
  output: CoderOutput,
  judgements: Judgement[],
  warning: Warning | null,
): string[] {
  const last = output.entries.at(-1)?.trial === false ? judgements.at(-1) : undefined;
  return [
    output.trouble && `Your last turn: ${output.trouble}.`,
    last && `Your last candidate (${last.outcome}): ${last.reason}`,
    last?.feedback && `The evaluator says of it: ${last.feedback}`,
    warning &&
      `The watchdog nudges you, as you ${warning.behaviour}. Try a different and smaller change, or you will be ended.`,
  ].filter((point): point is string => Boolean(point));
}

import type { Judgement } from '../../schemas/optimize/events.js';
import { candidatePaths } from '../../schemas/optimize/problem.js';
import type {
  CoderFacts,
  CoderOutput,
  CoderState,
  OptimizeState,
} from '../../schemas/optimize/state.js';
import { isFree } from './coders.js';
import type { Observation, Warning } from './watchdog.js';

/** All that a coder learns of the problem. The evaluator's commands and seeds are not in it. */
export function briefFor(state: OptimizeState, { id, strategy }: CoderState): CoderFacts {
  const { config } = state.run;
  const { name, description, score } = config.problem;
  const { metric, direction } = score;
  return {
    coder: id,
    strategy,
    problem: { name, description, files: candidatePaths(config.problem), metric, direction },
    baseline_score: state.baseline?.score ?? 0,
    champion_score: state.champion?.score ?? 0,
    tried: state.lessons,
    trials: isFree(config, id) ? 0 : config.trials_per_iteration,
  };
}

export function observationOf(
  harvest: CoderOutput,
  findings: Judgement[],
  coder: CoderState,
): Observation {
  const { overtime, unchanged } = harvest;
  if (findings.some(({ outcome }) => outcome !== 'repeat')) return { yield: 'fresh', overtime };

  // A coder that writes its own winning candidate again leaves the champion unchanged.
  const repeated = findings.length > 0 || (unchanged !== null && unchanged === coder.lastEntry);
  return { yield: repeated ? 'repeat' : 'nothing', overtime };
}

/** What a coder is told of its last turn. */
export function feedbackOn(
  harvest: CoderOutput,
  findings: Judgement[],
  warning: Warning | null,
): string[] {
  const last = harvest.entries.at(-1)?.trial === false ? findings.at(-1) : undefined;
  return [
    harvest.trouble && `Your last turn: ${harvest.trouble}.`,
    last && `Your last candidate (${last.outcome}): ${last.reason}`,
    warning &&
      `The watchdog nudges you, as ${warning.reason.replace(/^it /, 'you ')}. Try a different and smaller change, or you will be ended.`,
  ].filter((point): point is string => Boolean(point));
}

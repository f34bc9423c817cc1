import type { OptimizeState } from '../../schemas/optimize/state.js';
import type { Ending } from '../../schemas/run-state.js';
import { canAfford } from '../budget.js';
import { haltEnding, outOfIterations, outOfMoneyEnding } from '../engine.js';
import { count } from '../text.js';
import { activeCoders, isFree, isPlateau, strategyChanges } from './coders.js';
import { isAtLeastAsGood } from './scores.js';

function naturalEnding(state: OptimizeState): Ending | null {
  const { config } = state.run;
  const { champion, iteration, lastMove } = state;

  const target = config.target_score;
  if (champion && target !== null && isAtLeastAsGood(champion.score, target, config.problem)) {
    return {
      reason: 'completed',
      detail: `The champion has reached the target score of ${target}.`,
    };
  }
  if (activeCoders(state).length === 0) {
    return state.coders.some(({ cancelled }) => cancelled)
      ? {
          reason: 'stopped',
          detail: 'No coder is left; cih resume brings back the cancelled ones.',
        }
      : { reason: 'converged', detail: 'The watchdog has ended every coder.' };
  }
  if (isPlateau(state) && strategyChanges(state).length === 0) {
    const detail = `It is on a plateau: no gain in ${count(iteration - lastMove, 'iteration')}, and no strategy left to try.`;
    return { reason: 'converged', detail };
  }
  return iteration >= config.max_iterations ? outOfIterations(state) : null;
}

function isOutOfMoney(state: OptimizeState): boolean {
  const { config } = state.run;
  return (
    !canAfford(config, state.spend, 'coder') &&
    !activeCoders(state).some(({ id }) => isFree(config, id))
  );
}

/** Why the optimize job ends here, or null if it goes on. */
export function endingOf(state: OptimizeState, now: number): Ending | null {
  const between = state.turns === null;
  const ending = (between ? naturalEnding(state) : null) ?? haltEnding(state, now, between);
  if (ending) return ending;
  return state.starved || (between && isOutOfMoney(state)) ? outOfMoneyEnding(state) : null;
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  NO_STREAKS,
  type Observation,
  observe,
  warningFor,
} from '../../../rules/optimize/watchdog.js';

const turn = fc.record({
  yield: fc.constantFrom('fresh', 'repeat', 'nothing'),
  overtime: fc.boolean(),
});
const policies = fc.record({
  repeat_k: fc.integer({ min: 1, max: 4 }),
  eval_recency_iters: fc.integer({ min: 1, max: 10 }),
});

function actions(turns: Observation[], given: Parameters<typeof warningFor>[1]) {
  let streaks = NO_STREAKS;
  const all = turns.map((each) => {
    streaks = observe(streaks, each);
    return warningFor(streaks, given)?.action;
  });
  return all.includes('ended') ? all.slice(0, all.indexOf('ended') + 1) : all;
}

test('a coder is ended only on the turn after a nudge, and never for a fresh turn in time', () => {
  fc.assert(
    fc.property(fc.array(turn, { maxLength: 30 }), policies, (turns, given) => {
      const taken = actions(turns, given);
      if (taken.at(-1) === 'ended') expect(taken.at(-2)).toBe('nudged');
      for (const [at, action] of taken.entries()) {
        if (turns[at].yield === 'fresh' && !turns[at].overtime) expect(action).toBeUndefined();
      }
    }),
    { seed: 7 },
  );
});

test('with the default policies, repeats end a coder at its sixth turn and idling at its tenth', () => {
  const always = (kind: Observation['yield']) =>
    actions(Array(20).fill({ yield: kind, overtime: false }), {
      repeat_k: 3,
      eval_recency_iters: 10,
    });

  expect([always('repeat').indexOf('nudged') + 1, always('repeat').length]).toEqual([3, 6]);
  expect([always('nothing').indexOf('nudged') + 1, always('nothing').length]).toEqual([5, 10]);
});

import { expect, test } from 'vitest';
import { type Rerun, separateFlaky } from '../../../rules/gate/flaky.js';
import type { TestOutcome } from '../../../rules/gate/outcomes.js';

const subject: TestOutcome = { id: 't', file: 'f', status: 'failed' };

/** Plays `+` and `-` in turn and then keeps to the last; `together` is for the whole suite. */
function playing(alone: string, together = alone.at(-1)): Rerun {
  let turn = 0;
  return async (tests) => {
    const sign = tests ? (alone[turn++] ?? alone.at(-1)) : together;
    const status = sign === '+' ? 'passed' : 'failed';
    return { tests: [{ ...subject, status }], loadFailures: [], testFiles: [] };
  };
}

test.each([
  ['stable on base and failing on head', playing('+'), playing('-'), 'broken'],
  ['stable on base and flaky on head', playing('+'), playing('+-+'), 'broken'],
  ['failing on head only in the whole suite', playing('+'), playing('+', '-'), 'broken'],
  [
    'order-dependent, and failing in the whole suite on head',
    playing('-', '+'),
    playing('-'),
    'broken',
  ],
  [
    'order-dependent, and passing in the whole suite on head',
    playing('-', '+'),
    playing('-', '+'),
    'flaky',
  ],
  ['flaky on base', playing('++-'), playing('-'), 'flaky'],
  ['now failing on base too', playing('-'), playing('-'), 'flaky'],
  ['passing every time on head', playing('+'), playing('+'), 'flaky'],
  ['flaky on head, and on base in the end', playing('++++++-'), playing('+-'), 'flaky'],
] as const)('an old test that is %s', async (_, base, head, expected) => {
  const suspect = {
    test: subject,
    result: { status: 'failed' as const, message: '' },
    passedBefore: true,
  };
  const { broken, flaky } = await separateFlaky([suspect], base, head);

  expect({ broken, flaky }).toEqual({ broken: [], flaky: [], [expected]: [suspect] });
});

test('a new test must pass every retry, since base cannot vouch for it', async () => {
  const suspect = {
    test: subject,
    result: { status: 'failed' as const, message: '' },
    passedBefore: false,
  };

  expect((await separateFlaky([suspect], playing('-'), playing('+-'))).broken).toEqual([suspect]);
  expect((await separateFlaky([suspect], playing('-'), playing('+'))).recovered).toEqual(['t']);
});

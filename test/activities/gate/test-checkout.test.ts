import { expect, test } from 'vitest';
import { counter, FIX, gateOn, JUNIT, LIBRARY } from '../../support/gate.js';

test('a suite that is killed from outside is run again, and the kill is held against nobody', async () => {
  const killsEveryOtherRun = `${counter().code}
import os

if count() % 2:
    os.kill(os.getpid(), 9)
`;
  const verdict = await gateOn(
    { ...LIBRARY, 'library/__init__.py': killsEveryOtherRun },
    JUNIT,
  ).judge(FIX);

  expect(verdict).toMatchObject({ proven: true, flags: [] });
});

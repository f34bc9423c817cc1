import { expect, test } from 'vitest';
import { readStatusLines } from '../../cli/session/status-lines.js';
import { EVALUATOR } from '../../rules/names.js';
import type { RunView } from '../../schemas/view.js';
import { statePaths } from '../../state/paths.js';
import { writeAtomically } from '../../system/files.js';
import { scratch } from '../support/scratch.js';

test('the gate’s progress is shown for a team only while it is at the gate', async () => {
  const stateDir = scratch();
  const teams = Object.entries({ early: 'gate', late: 'review' }).map(([id, stage]) => ({
    id,
    stages: [{ stage }],
  }));
  for (const { id } of teams) {
    await writeAtomically(
      statePaths(stateDir).progressLine(`iter-002/teams/${id}/gate`),
      'Trying mutants\n',
    );
  }
  const view = {
    job: 'improve',
    calls_running: [],
    iterations: [{ number: 2, teams }],
  } as unknown as RunView;

  expect([...(await readStatusLines(stateDir, view))]).toEqual([['early', 'Trying mutants']]);
});

test('the round of a race is shown for the coder that is being evaluated', async () => {
  const stateDir = scratch();
  await writeAtomically(statePaths(stateDir).progressLine(EVALUATOR), 'round 3\n');
  const coders = ['queued', 'evaluating'].map((stage) => ({ id: stage, stage }));
  const view = { job: 'optimize', calls_running: [], coders } as unknown as RunView;

  expect([...(await readStatusLines(stateDir, view))]).toEqual([['evaluating', 'round 3']]);
});

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../client/index.js';
import { scratch } from '../support/scratch.js';
import { scriptedRun } from '../support/scripted-run.js';

const { attachRun, BadInput, startRun } = library;

test('the package exports no more than it promises', () => {
  expect(Object.keys(library).sort()).toEqual([
    'BadInput',
    'Refusal',
    'attachRun',
    'startOptimize',
    'startRun',
    'startTicket',
  ]);
});

test('bad input is rejected as BadInput, and nothing is made', async () => {
  const { repo, agentCommand } = scriptedRun({});
  const empty = scratch();
  const good = { target_repo: repo, state_dir: empty, agent_command: agentCommand, iterations: 1 };

  for (const [attempt, cause] of [
    [() => startRun(null), 'must be an object'],
    [() => startRun({ ...good, budget_usd: -1 }), 'budget_usd'],
    [() => startRun({ ...good, budget: 1 }), 'budget'],
    [() => startRun({ ...good, state_dir: 7 }), 'state_dir must be a path'],
    [() => startRun({ ...good, state_dir: join(repo, 'state') }), 'nested inside'],
    [() => startRun({ ...good, target_repo: scratch() }), 'git'],
    [() => attachRun(empty), 'no run was started'],
  ]) {
    const error = await attempt().catch((error) => error);
    expect(error).toBeInstanceOf(BadInput);
    expect(error.message).toContain(cause);
  }
  expect(readdirSync(empty)).toEqual([]);
});

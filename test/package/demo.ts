import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bodyOf } from '../support/cih.js';
import { git } from '../support/repo.js';

type Demo = (...flags: string[]) => Promise<{ exitCode?: number; stdout: string; stderr: string }>;

/** It lands three changes, refuses the cheat, and names the branch and the report. */
export async function expectMainDemo(stateDir: string, demo: Demo) {
  const first = await demo('--json');
  const status = JSON.parse(first.stdout);

  expect(status, first.stderr).toMatchObject({ stopped_reason: 'converged', merged: 3 });
  expect(first.stderr).toContain('recorded agents');
  expect(bodyOf(stateDir, 'iterations/iter-001/teams.json').results).toContainEqual(
    expect.objectContaining({
      team_id: 'thousands',
      merged: false,
      reason: expect.stringMatching(/gate refused.*test_refuses_a_decimal_comma/),
    }),
  );

  const repo = bodyOf(stateDir, 'run.json').config.target_repo;
  expect(git(repo, 'diff', '--name-only', 'main', status.branch, 'billing').split('\n')).toEqual([
    'billing/instalments.py',
    'billing/schedule.py',
    'billing/statement.py',
  ]);
  expect(git(repo, 'status', '--porcelain')).toBe('');
  expect(readFileSync(join(stateDir, 'report.html'), 'utf8')).toContain('No model is called');

  const again = await demo();

  expect(again.exitCode).toBe(0);
  expect(again.stdout.trimEnd().split('\n').slice(-2)).toEqual([
    expect.stringContaining(status.branch),
    expect.stringContaining(join(stateDir, 'report.html')),
  ]);
  return status;
}

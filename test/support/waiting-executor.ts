import { audit, FIXES } from './project.js';
import { scriptedRun } from './scripted-run.js';

export const ONE_PASS = [
  'high-planner',
  'a/planner',
  'a/plan-reviewer',
  'a/executor',
  'a/execution-reviewer',
];

export function waitingExecutor(more = {}) {
  const executor = { ...FIXES['a/executor'], after: ['go'] };
  return scriptedRun({ cost: 0.5, audits: [audit('a')], 'a/executor': executor, ...more });
}

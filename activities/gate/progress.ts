import { rm } from 'node:fs/promises';
import { statePaths } from '../../state/paths.js';
import { statusLine } from '../agents/status-line.js';
import type { Scope } from '../process/scope.js';
import { redactorFor } from '../sandbox/redact.js';
import { type JudgeInput, judge } from './judge.js';

/** Judges a change in a run, and keeps the gate's progress where the run's views read it. */
export async function judgeWithProgress(input: JudgeInput, scope: Scope) {
  const file = statePaths(input.project.stateDir).gateProgress(input.name);
  const line = statusLine(file, redactorFor(input.project));
  try {
    return await judge(input, { ...scope, progress: line.show });
  } finally {
    await line.close();
    await rm(file, { force: true });
  }
}

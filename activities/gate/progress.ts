import type { Scope } from '../process/scope.js';
import { withProgress } from '../progress.js';
import { type JudgeInput, judge } from './judge.js';

export function judgeWithProgress(input: JudgeInput, scope: Scope) {
  return withProgress(input.project, input.name, scope, (watched) => judge(input, watched));
}

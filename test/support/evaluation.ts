import { join } from 'node:path';
import { candidateOf, evaluate, freezeProblem } from '../../activities/evaluator/index.js';
import { checkout, snapshot } from '../../activities/git/index.js';
import { readProblem } from '../../config/optimize/problem-file.js';
import type { ScriptSource } from '../../schemas/optimize/fleet.js';
import { candidatePaths, type EvaluationContext } from '../../schemas/optimize/problem.js';
import { SuiteSettings } from '../../schemas/suite.js';
import { check } from '../../schemas/validate.js';
import { newScope, scratch, writeFiles } from './scratch.js';

/** Opens a lab on a problem's folder, or on a new one with these files. */
export async function labOn(given: string | Record<string, string>, sandbox = 'off') {
  const root = typeof given === 'string' ? given : scratch();
  if (typeof given !== 'string') writeFiles(root, given);
  const settings = check(SuiteSettings, { sandbox });
  if (!settings.valid) throw new Error(settings.problems.join());

  const target = { root, subfolder: '' };
  const project = { stateDir: scratch(), target, settings: settings.value, heldOut: true };
  const lab: EvaluationContext = {
    project,
    problem: await readProblem(join(root, 'problem.yaml')),
  };
  const scope = newScope();
  const baseline = await freezeProblem(lab, scope);

  /** Writes as a coder would, in a worktree that holds the baseline. */
  const submit = async (source: ScriptSource | ((root: string) => void)) => {
    const worktree = await checkout(project, 'coder', baseline.commit, scope);
    const [first = ''] = candidatePaths(lab.problem);
    if (typeof source === 'function') source(worktree.root);
    else writeFiles(worktree.root, typeof source === 'string' ? { [first]: source } : source);
    return candidateOf(lab, await snapshot(project, 'coder', baseline.commit));
  };
  const candidate = async (source: ScriptSource) => {
    const made = await submit(source);
    if ('problem' in made) throw new Error(made.problem);
    return made.candidate;
  };
  const judge = async (source: ScriptSource) => evaluate(lab, await candidate(source), scope);
  return { root, lab, project, scope, baseline, submit, candidate, judge };
}

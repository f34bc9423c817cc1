import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { candidateOf, commitCandidate } from '../../activities/evaluator/candidate.js';
import { evaluate } from '../../activities/evaluator/evaluate.js';
import { freezeProblem } from '../../activities/evaluator/freeze.js';
import { checkout, snapshot } from '../../activities/git/index.js';
import { readProblem } from '../../config/optimize/problem-file.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { ScriptSource } from '../../schemas/optimize/fleet.js';
import { candidatePaths } from '../../schemas/optimize/problem.js';
import { SuiteSettings } from '../../schemas/suite.js';
import { check } from '../../schemas/validate.js';
import { statePaths } from '../../state/paths.js';
import { git } from './repo.js';
import { newScope, scratch, writeFiles } from './scratch.js';

/** Freezes a problem's folder, or a new one with these files. */
export async function frozenProblem(given: string | Record<string, string>, sandbox = 'off') {
  const root = typeof given === 'string' ? given : scratch();
  if (typeof given !== 'string') writeFiles(root, given);
  const settings = check(SuiteSettings, { sandbox });
  if (!settings.valid) throw new Error(settings.problems.join());

  const target = { root, subfolder: '' };
  const project = { stateDir: scratch(), target, settings: settings.value, heldOut: true };
  const context: EvaluationContext = {
    project,
    problem: await readProblem(join(root, 'problem.yaml')),
  };
  const scope = newScope();
  const baseline = await freezeProblem(context, scope);

  const [first = ''] = candidatePaths(context.problem);

  /** Writes as a coder would, in a worktree that holds the baseline. */
  const submit = async (source: ScriptSource | ((root: string) => void)) => {
    const worktree = await checkout(project, 'coder', baseline.commit, scope);
    if (typeof source === 'function') source(worktree.root);
    else writeFiles(worktree.root, typeof source === 'string' ? { [first]: source } : source);
    return candidateOf(context, await snapshot(project, 'coder', baseline.commit));
  };
  const candidate = async (source: ScriptSource) => {
    const made = await submit(source);
    if ('problem' in made) throw new Error(made.problem);
    return made.candidate;
  };
  /** The text of a one-file candidate is committed directly, which takes far fewer git commands. */
  const commitText = (text: string) => {
    const file = join(scratch(), 'candidate');
    writeFileSync(file, text);
    const object = git(statePaths(project.stateDir).clone, 'hash-object', '-w', file);
    return commitCandidate(project, [{ path: first, mode: '100644', object, size: text.length }]);
  };
  const judge = async (source: ScriptSource) =>
    evaluate(
      context,
      await (typeof source === 'string' ? commitText(source) : candidate(source)),
      scope,
    );
  return { root, context, project, scope, baseline, submit, candidate, judge };
}

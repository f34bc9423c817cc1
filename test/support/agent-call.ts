import { join } from 'node:path';
import { ensureClone } from '../../activities/git/index.js';
import type { Role } from '../../schemas/answers.js';
import type { AgentCall } from '../../schemas/call.js';
import { ImproveConfig } from '../../schemas/config.js';
import { projectOf } from '../../schemas/project.js';
import { check } from '../../schemas/validate.js';
import { statePaths } from '../../state/paths.js';
import { git, newRepo } from './repo.js';
import { newScope, scratch } from './scratch.js';

export const charter = {
  id: 'mend',
  goal: 'Mend the greeting',
  opportunity_index: 0,
  impact_manifest: { intended_files: ['greeting.txt'] },
};
const plan = { tasks: [{ title: 'Spell it right' }] };
const evidence = {
  test_command: 'pytest -q',
  test_paths: [],
  red_sha: null,
  witnesses: [{ test: 'test_greeting', red: 'helo != hello' }],
  summary: [],
  missing: [],
};

const factsOf = {
  'high-planner': { ledger: [], max_charters: 3 },
  planner: { charter },
  'plan-reviewer': { charter, plan },
  executor: { charter, plan },
  'execution-reviewer': { charter, plan, summary: 'Spelt right', flags: [], evidence },
};

export function configWith(settings: Partial<ImproveConfig>) {
  const config = check(ImproveConfig, {
    target_repo: '.',
    state_dir: '.',
    mode: 'fixed-N',
    ...settings,
  });
  if (!config.valid) throw new Error(config.problems.join('; '));
  return config.value;
}

/** A run on a real repo with its private clone, and a way to describe calls in it. */
export async function newRun(settings: Partial<ImproveConfig>, files: Record<string, string> = {}) {
  const root = newRepo({ 'greeting.txt': 'helo\n', ...files });
  const stateDir = settings.state_dir ?? join(scratch(), 'state');
  const base = git(root, 'rev-parse', 'HEAD');
  const run = {
    id: 'run',
    config: configWith({ ...settings, target_repo: root, state_dir: stateDir }),
    target: { root, subfolder: '' },
    base,
    branch: 'cih/run/integration',
    testCommand: 'pytest -q',
  };
  await ensureClone(projectOf(run), [base], newScope());

  let calls = 0;
  return {
    base,
    stateDir,
    inClone: (...args: string[]) => git(statePaths(stateDir).clone, ...args),
    call: <R extends Role>(role: R, facts: object = {}, start = base) =>
      ({
        run,
        key: `iter-001/mend/${role}-${++calls}`,
        role,
        workspace: { name: 'iter-001/mend', base, start },
        facts: { iteration: 1, attempt: 1, feedback: [], steering: [], ...factsOf[role], ...facts },
        reservedUsd: 2.5,
      }) as AgentCall<R>,
  };
}

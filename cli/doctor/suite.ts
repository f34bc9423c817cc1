import { preflight } from '../../activities/gate/index.js';
import { ensureClone, inspectTarget } from '../../activities/git/index.js';
import type { Scope } from '../../activities/process/scope.js';
import { BadInput } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import { say } from '../terminal.js';
import type { Diagnosis } from './diagnosis.js';

const DIRTY = 'Uncommitted work is left out, here and in a run.';

/** The gate's preflight on the target's last commit. `path` is null for the current folder. */
export async function examineSuite(
  path: string | null,
  config: Omit<Project, 'target'>,
  scope: Scope,
): Promise<Diagnosis[]> {
  const inspected = await inspectTarget(path ?? '.').catch((error: unknown) => {
    // Outside a repo, the other diagnoses are still worth having.
    if (path === null && error instanceof BadInput) return error;
    throw error;
  });
  if (inspected instanceof BadInput) {
    return [{ name: 'suite', status: 'failed', detail: inspected.message }];
  }

  const { target, head, dirty } = inspected;
  const project = { ...config, target };
  say(`Running the suite of ${target.root} in a copy.`);
  await ensureClone(project, [head], scope);
  const suite = await preflight({ project, commit: head }, scope);
  if (suite.kind === 'unrunnable')
    return [{ name: 'suite', status: 'failed', detail: suite.cause }];

  const warnings = [...suite.warnings, ...(dirty ? [DIRTY] : [])];
  return [
    { name: 'suite', status: 'ok', detail: `${suite.summary}, with ${suite.test_command}` },
    ...warnings.map((detail): Diagnosis => ({ name: 'suite', status: 'warning', detail })),
  ];
}

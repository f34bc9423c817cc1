import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import type { ProcessResult, ProcessSpec } from '../process/run.js';
import type { Scope } from '../process/scope.js';
import { runConfined } from './confine.js';
import { allow } from './rules.js';

interface SandboxedCheckout {
  project: Project;
  root: string;
  scope: Scope;
  scratch: string;
}

/** The gate goes on to write its own files in this folder, and must not follow a link out of it. */
async function removeLinks(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isSymbolicLink()) await rm(join(folder, entry.name), { force: true });
  }
}

/** Runs tests, a check or a benchmark. `temporary` lies in `scratch`, which they may write too. */
export async function runTests(
  { project, root, scope, scratch }: SandboxedCheckout,
  temporary: string,
  spec: ProcessSpec,
): Promise<ProcessResult> {
  const { sandbox } = project.settings;
  const place = { project, root, writable: true };
  const rules = allow('write', [scratch]);
  try {
    return await runConfined({ ...spec, sandbox, who: 'tests', place, rules, temporary }, scope);
  } finally {
    await removeLinks(scratch);
  }
}

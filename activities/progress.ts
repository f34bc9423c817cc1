import { rm } from 'node:fs/promises';
import type { Project } from '../schemas/project.js';
import { statePaths } from '../state/paths.js';
import { statusLine } from './agents/status-line.js';
import type { Scope } from './process/scope.js';
import { redactorFor } from './sandbox/redact.js';

/** Keeps the progress that `work` reports where the run's views read it, under this name. */
export async function withProgress<T>(
  project: Project,
  name: string,
  scope: Scope,
  work: (scope: Scope) => Promise<T>,
): Promise<T> {
  const file = statePaths(project.stateDir).progressLine(name);
  const line = statusLine(file, redactorFor(project));
  try {
    return await work({ ...scope, progress: line.show });
  } finally {
    await line.close();
    await rm(file, { force: true });
  }
}

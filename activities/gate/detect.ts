import { posix } from 'node:path';
import { isUnder } from '../../rules/gate/outcomes.js';
import type { Project } from '../../schemas/project.js';
import { fileAt, listFiles } from '../git/index.js';
import { CannotRun } from './cannot-run.js';
import { RUNNERS } from './runners/index.js';
import type { PackageView, Runner } from './runners/runner.js';

export async function runnerFor(project: Project, commit: string): Promise<Runner> {
  const { settings, target } = project;
  if (settings.tdd_adapter) return RUNNERS[settings.tdd_adapter];

  const files = await listFiles(project, commit);
  const view: PackageView = {
    files: files
      .filter((path) => isUnder(path, target.subfolder))
      .map((path) => (target.subfolder ? path.slice(target.subfolder.length + 1) : path)),
    read: (path) => fileAt(project, commit, posix.join(target.subfolder, path)),
    settings,
  };
  for (const runner of Object.values(RUNNERS)) {
    if (await runner.detects(view)) return runner;
  }

  const names = Object.keys(RUNNERS).join(', ');
  throw new CannotRun(
    `No test runner was recognised in ${posix.join(target.root, target.subfolder)}. Name one with tdd_adapter (${names}), or point target_repo at the package's own folder.`,
  );
}

import { rm } from 'node:fs/promises';
import type { JobConfig } from '../../schemas/job.js';
import { isTicket, type Project, projectOf, type Run } from '../../schemas/project.js';
import { listIfPresent } from '../../state/files.js';
import { statePaths } from '../../state/paths.js';
import { endClaims } from '../claims.js';
import { keep, removeWorktrees } from '../git/index.js';
import { targetChanges } from '../sandbox/target-watch.js';
import { publishBranch } from './merge.js';

export interface Leftovers {
  project: Project;
  /** What the worktrees of a team, or of an iteration, are named under. */
  name: string;
  /** A team's last work stays on a ref, merged or not. */
  lastWork?: { ref: string; commit: string };
}

export async function clearAway({ project, name, lastWork }: Leftovers): Promise<void> {
  if (lastWork) await keep(project, lastWork.ref, lastWork.commit);
  await endClaims(project.stateDir, name);
  await removeWorktrees(project, name);
}

export interface Closed {
  privateReason: string | null;
  notes: string[];
}

/** Leaves no worktree, and the branch at the head. A run that never began has no head. */
export async function closeRun({
  run,
  head,
}: {
  run: Run<JobConfig>;
  head: string | null;
}): Promise<Closed> {
  const project = projectOf(run);
  const { worktrees } = statePaths(project.stateDir);
  const privateReason = head === null ? null : await publishBranch(run, head);

  await endClaims(project.stateDir, '.');
  for (const name of await listIfPresent(worktrees)) await removeWorktrees(project, name);
  await rm(worktrees, { recursive: true, force: true });
  // A ticket's run ends by changing the target itself.
  return { privateReason, notes: isTicket(run.config) ? [] : await targetChanges(project) };
}

import { copyFile, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { removeTree } from './folders.js';

/** The paths of a worktree, and of cih's records of it, which agents cannot reach. */
export interface Worktree {
  root: string;
  /** The target's subfolder in it. */
  cwd: string;
  records: string;
  index: string;
  /** Lists what copies and set-up put there. A worktree without it is incomplete. */
  ready: string;
  ownerFile: string;
}

export function worktreeNamed(project: Project, name: string): Worktree {
  if (name.split('/').some((part) => ['', '.', '..'].includes(part))) {
    throw new Error(`"${name}" cannot name a worktree`);
  }
  const { clone, worktrees } = statePaths(project.stateDir);
  const root = join(worktrees, name);
  const records = join(clone, 'checkouts', name);
  return {
    root,
    cwd: join(root, project.target.subfolder),
    records,
    index: join(records, '.index'),
    ready: join(records, '.ready'),
    ownerFile: join(records, '.last-user'),
  };
}

/** Git rereads files that are as new as the index, so a copy must not look any newer. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const seconds = Math.floor((await stat(from)).mtimeMs / 1000);
  await copyFile(from, to);
  await utimes(to, seconds, seconds);
}

/** Removes that worktree, or all below it. */
export async function removeWorktrees(project: Project, namePrefix: string): Promise<void> {
  const { root, records } = worktreeNamed(project, namePrefix.replace(/\/$/, ''));
  await removeTree(records);
  await removeTree(root);
}

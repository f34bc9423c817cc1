import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { entryAt } from '../../system/files.js';
import type { Scope } from '../process/scope.js';
import { GitFailed } from './failures.js';
import { importObjects } from './import.js';
import { importLfs } from './lfs.js';
import { cachedList } from './read.js';
import { keepRef, refsUnder } from './refs.js';
import { commonDirOf } from './target.js';

interface Submodule {
  /** From the top of the outermost repo. */
  path: string;
  commit: string;
  /** Whether the clone has the commit. */
  imported: boolean;
}

async function linksIn(project: Project, commit: string): Promise<Omit<Submodule, 'imported'>[]> {
  const entries = await cachedList(project, ['ls-tree', '-r', '-d', '-z', commit], [commit]);
  return entries.flatMap((entry) => {
    const [, linked, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? [];
    return linked && path ? [{ path, commit: linked }] : [];
  });
}

/** The submodules of a commit at any depth, parents first. */
export async function submodulesOf(project: Project, commit: string): Promise<Submodule[]> {
  const kept = await refsUnder(project, 'submodules');
  const found: Submodule[] = [];
  for (const link of await linksIn(project, commit)) {
    const imported = kept.includes(link.commit);
    const inner = imported ? await submodulesOf(project, link.commit) : [];
    found.push({ ...link, imported });
    found.push(...inner.map((each) => ({ ...each, path: `${link.path}/${each.path}` })));
  }
  return found;
}

/** Copies each submodule's commit from the user's own copy of it, if they have one. */
export async function importSubmodules(
  project: Project,
  parent: { root: string; gitDir: string; commit: string },
  scope: Scope,
): Promise<void> {
  const kept = await refsUnder(project, 'submodules');
  for (const { path, commit } of await linksIn(project, parent.commit)) {
    if (kept.includes(commit)) continue;
    const root = join(parent.root, path);
    try {
      // A linked worktree often has no submodules of its own, while the main checkout does.
      const gitDir = (await entryAt(join(root, '.git')))
        ? await commonDirOf(project, root)
        : join(parent.gitDir, 'modules', path);
      await importObjects(project, gitDir, [commit], scope);
      await importLfs(project, gitDir, commit);
      await importSubmodules(project, { root, gitDir, commit }, scope);
      await keepRef(project, `submodules/${commit}`, commit);
    } catch (error) {
      // The commit is not available, which `repoWarnings` reports.
      if (!(error instanceof GitFailed) || error.code) throw error;
    }
  }
}

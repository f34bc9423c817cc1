import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import type { Scope } from '../process/scope.js';
import { commitIfChanged } from './commits.js';
import { GitFailed } from './failures.js';
import { withScratch } from './folders.js';
import { decoded, type Git, gitIn, nulSeparated, pathOf } from './git.js';
import { mergeTexts, type Rebase } from './merge-texts.js';
import { stage } from './stage.js';

type Rebased =
  | { kind: 'clean'; commit: string }
  | { kind: 'empty' }
  /** The commit is on `onto`, and may hold conflict markers. */
  | { kind: 'conflict'; files: string[]; commit: string };

/** Stages what the merge left for a person to resolve. */
async function stageConflicts(git: Git, unmerged: string[]): Promise<void> {
  await stage(git, { removed: [...new Set(unmerged.map(pathOf))] });
  const written = await git.list(['ls-files', '-z', '--others']);

  // Where the merge keeps `onto`'s version it writes nothing, unless it moves it to `path~side`.
  const kept = unmerged
    .filter((entry) => /^\d+ \w+ 2\t/.test(entry))
    .filter((entry) => !written.some((path) => path.startsWith(`${pathOf(entry)}~`)))
    .map((entry) => entry.replace(' 2\t', ' 0\t'));
  await git.run(['update-index', '-z', '--index-info'], { input: nulSeparated(kept) });
  await stage(git, { written });
}

/** Carries the change `base..head` over to `onto`, as one commit. Lines that both only add at one place do not conflict. */
export function rebase(
  project: Project,
  { base, head, onto }: Rebase,
  scope: Scope,
): Promise<Rebased> {
  return withScratch(project, async (folder) => {
    // The merge writes only the files that it changes, so an empty folder is enough.
    const tree = join(folder, 'tree');
    await mkdir(tree);
    const git = gitIn(project, tree, {
      env: { GIT_INDEX_FILE: join(folder, 'index') },
      encoding: 'latin1',
      signal: scope.signal,
    });
    await git.run(['read-tree', onto]);

    const args = ['merge-recursive', base, '--', onto, head];
    const merge = await git.attempt(args, {
      env: { [`GITHEAD_${onto}`]: 'integration', [`GITHEAD_${head}`]: 'change' },
      settings: ['merge.directoryRenames=false'],
    });
    const unmerged = merge.exitCode === 0 ? [] : await git.list(['ls-files', '-z', '--unmerged']);
    if (merge.exitCode !== 0 && unmerged.length === 0) throw new GitFailed(args, merge);

    // Only the merge knows which files the repo's attributes declare binary.
    const isBinary = (path: string): boolean =>
      `${merge.stdout}${merge.stderr}`.includes(`Cannot merge binary files: ${path} (`);
    const paths = await mergeTexts(project, git, { base, head, onto }, { unmerged, isBinary });
    const left = unmerged.filter((entry) => paths.includes(pathOf(entry)));
    if (left.length > 0) await stageConflicts(git, left);
    const commit = await commitIfChanged(project, await git.line(['write-tree']), onto, 'Rebase');
    const files = paths.map(decoded);
    if (files.length > 0) return { kind: 'conflict', files, commit };
    return commit === onto ? { kind: 'empty' } : { kind: 'clean', commit };
  });
}

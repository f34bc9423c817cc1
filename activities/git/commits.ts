import { join } from 'node:path';
import type { Author } from '../../rules/improve/commit-author.js';
import type { Project } from '../../schemas/project.js';
import { withScratch } from './folders.js';
import { decoded, gitIn, nulSeparated, pathOf } from './git.js';
import { changesBetween, fileAt, treeEntries, treeOf } from './read.js';

/** Working commits all have one date, so that the same work always has the same hash. */
const FIXED_DATE = '2000-01-01T00:00:00Z';

interface Recommit {
  commit: string;
  parent: string;
  message: string;
  /** cih itself, if there is none. */
  author?: Author | null;
  at: string;
}

/** The tree of `commit` under a new parent and message. */
export function commitAs(
  project: Project,
  { commit, parent, message, author, at }: Recommit,
): Promise<string> {
  const date = `@${Math.floor(Date.parse(at) / 1000)} +0000`;
  return gitIn(project).line(['commit-tree', '-p', parent, `${commit}^{tree}`], {
    input: `${message.replaceAll('\0', '').trimEnd()}\n`,
    env: {
      GIT_AUTHOR_DATE: date,
      GIT_COMMITTER_DATE: date,
      ...(author && { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email }),
    },
  });
}

/** A working commit of `tree` on `parent`, or the parent itself if that is its tree. */
export async function commitIfChanged(
  project: Project,
  tree: string,
  parent: string,
  message: string,
): Promise<string> {
  if (tree === (await treeOf(project, parent))) return parent;
  return commitAs(project, { commit: tree, parent, message, at: FIXED_DATE });
}

/** A working commit on `base` that changes nothing. */
export function emptyChange(project: Project, base: string): Promise<string> {
  return commitAs(project, { commit: base, parent: base, message: 'Snapshot', at: FIXED_DATE });
}

/** A commit on `onto` with these files as they are in `from`, and deleted if it lacks them. */
export async function overlay(
  project: Project,
  onto: string,
  from: string,
  paths: string[],
): Promise<string> {
  if (paths.length === 0) return onto;
  const wanted = new Set(paths);
  const entries = (await changesBetween(project, onto, from, String))
    .filter(({ path }) => wanted.has(decoded(path)))
    .map(({ path, status, mode, after }) => `${status === 'deleted' ? 0 : mode} ${after}\t${path}`);
  return withEntries(project, onto, entries, 'latin1');
}

/** A commit on `onto` in which these paths are files with these texts. An executable one stays so. */
export async function withTexts(
  project: Project,
  onto: string,
  texts: Record<string, string>,
): Promise<string> {
  const executables = (await treeEntries(project, onto))
    .filter((entry) => entry.startsWith('100755'))
    .map(pathOf);
  const entries: string[] = [];
  for (const [path, input] of Object.entries(texts)) {
    if (input === (await fileAt(project, onto, path))) continue;
    const blob = await gitIn(project).line(['hash-object', '-w', '--stdin'], { input });
    entries.push(`${executables.includes(path) ? 100755 : 100644} ${blob}\t${path}`);
  }
  return withEntries(project, onto, entries, 'utf8');
}

async function withEntries(
  project: Project,
  onto: string,
  entries: string[],
  encoding: 'utf8' | 'latin1',
): Promise<string> {
  if (entries.length === 0) return onto;

  return withScratch(project, async (folder) => {
    const git = gitIn(project, undefined, { env: { GIT_INDEX_FILE: join(folder, 'index') } });
    await git.run(['read-tree', onto]);
    await git.run(['update-index', '-z', '--index-info'], {
      input: nulSeparated(entries),
      encoding,
    });
    return commitIfChanged(project, await git.line(['write-tree']), onto, 'Overlay');
  });
}

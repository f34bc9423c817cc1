// An agent runs the suite in its worktree, so what the suite writes would look like the agent's work.
import { lstatSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { LineRange, SuiteOutput } from '../../rules/gate/outcomes.js';
import { withoutRandomParts } from '../../rules/gate/rows.js';
import { orElse } from '../../rules/or-else.js';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { readDisposable, store } from '../../system/files.js';
import { decoded, type Git, gitIn } from './git.js';
import { listFiles } from './read.js';
import { removeSpecialFiles } from './special-files.js';
import { toolCacheRoot } from './tool-caches.js';
import { worktreeNamed } from './worktree.js';

const MOST_REWRITTEN = 100;

/** The lines of the staged file that differ, a range for each hunk. A binary file has no lines. */
async function editedLines(git: Git, path: string): Promise<LineRange[]> {
  const diff = await git.run(['diff-files', '--patch', '--unified=0', '--', `:(literal)${path}`]);
  const hunks = [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? /gm)].map(([, start, length = '1']) =>
    // An insertion lies between two lines.
    length === '0'
      ? { from: Number(start) + 0.5, to: Number(start) + 0.5 }
      : { from: Number(start), to: Number(start) + Number(length) - 1 },
  );
  return hunks.length > 0 ? hunks : [{ from: 0, to: 0 }];
}

type Checkout = { project: Project; root: string; edited?: string[] };

/** Call it on a fresh checkout of `commit`. What it returns lists the files written since. */
export function watchWrites(checkout: Checkout, commit: string): () => Promise<SuiteOutput> {
  // The last file of a checkout gives the time by the file system's own clock.
  const since = lstatSync(join(checkout.root, '.git', 'index')).ctimeMs;
  return () => filesWritten(checkout, commit, since);
}

/** Without ignored files and tool caches. */
async function filesWritten(
  { project, root, edited }: Checkout,
  commit: string,
  since: number,
): Promise<SuiteOutput> {
  const name = relative(await realpath(statePaths(project.stateDir).worktrees), root);
  const git = gitIn(project, root, { env: { GIT_INDEX_FILE: worktreeNamed(project, name).index } });
  const own = new Set(edited);
  const isWritten = (path: string): boolean => {
    const entry = orElse(() => lstatSync(join(root, path), { throwIfNoEntry: false }), null);
    const isNewer =
      entry === undefined || (!entry?.isDirectory() && Number(entry?.mtimeMs) > since);
    return isNewer && !toolCacheRoot(path) && !own.has(path);
  };

  await removeSpecialFiles(root);
  const touched = (await listFiles(project, commit)).filter(isWritten);
  const differing = await git.list([
    'ls-files',
    '-z',
    '--others',
    '--modified',
    '--exclude-standard',
  ]);
  const tracked = new Set(touched);
  const rewritten: SuiteOutput['rewritten'] = [];
  for (const path of differing.filter((each) => tracked.has(each)).slice(0, MOST_REWRITTEN)) {
    for (const range of await editedLines(git, path)) rewritten.push({ path, ...range });
  }
  const created = differing.filter((path) => !tracked.has(path) && isWritten(path));
  return { created, rewritten, touched };
}

function fileFor({ stateDir }: Project, commit: string): string {
  return join(statePaths(stateDir).cache, 'gate', `suite-output-${commit}`);
}

export async function storeSuiteOutput(
  project: Project,
  base: string,
  output?: SuiteOutput,
): Promise<void> {
  if (output?.created.length || output?.rewritten.length)
    await store(fileFor(project, base), output);
}

/**
 * Takes a worktree's changed files, in `latin1`, and drops those that the suite writes on `base`.
 * A tracked file is dropped only if no lines differ but those that the suite rewrites.
 */
export async function suiteOutputFilter(
  project: Project,
  git: Git,
  base: string,
): Promise<(paths: string[]) => Promise<string[]>> {
  const output = await readDisposable<SuiteOutput>(fileFor(project, base));
  const created = new Set(output?.created.map(withoutRandomParts));
  const old = new Set(created.size > 0 ? await listFiles(project, base) : []);

  const isOutput = async (path: string): Promise<boolean> => {
    const ranges = output?.rewritten.filter((each) => each.path === path) ?? [];
    if (ranges.length === 0) return !old.has(path) && created.has(withoutRandomParts(path));
    const edits = await editedLines(git, path);
    return edits.every(({ from, to }) =>
      ranges.some((range) => from >= range.from && to <= range.to),
    );
  };
  return async (paths) => {
    const kept: string[] = [];
    for (const path of paths) if (!(await isOutput(decoded(path)))) kept.push(path);
    return kept;
  };
}

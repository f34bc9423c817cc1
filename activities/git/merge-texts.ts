import { mergeAdditions } from '../../rules/merge/additions.js';
import { shadowsDefinition } from '../../rules/merge/shadowing.js';
import type { Project } from '../../schemas/project.js';
import { type Git, nulSeparated, pathOf } from './git.js';
import { changesBetween, type RawChange } from './read.js';

export interface Rebase {
  base: string;
  head: string;
  onto: string;
}

interface Blob {
  mode: string;
  id: string;
}

/** A file that both sides changed. */
interface Contested {
  path: string;
  base: Blob | undefined;
  onto: Blob;
  change: Blob;
}

const NOT_TEXT = /\0|^version https:\/\/git-lfs\./;

/** Read from the index, which has followed renames. */
function inConflict(unmerged: string[]): Contested[] {
  return [...new Set(unmerged.map(pathOf))].flatMap((path) => {
    const [base, onto, change] = [1, 2, 3].map((stage) => {
      const entry = unmerged.find((each) => each.endsWith(` ${stage}\t${path}`));
      const [mode, id] = entry?.split(' ') ?? [];
      return mode && id ? { mode, id } : undefined;
    });
    return onto && change ? [{ path, base, onto, change }] : [];
  });
}

async function modifiedByBoth(
  project: Project,
  { base, head, onto }: Rebase,
): Promise<Contested[]> {
  const modifiedIn = async (commit: string): Promise<RawChange[]> =>
    (await changesBetween(project, base, commit, String)).filter(
      ({ status }) => status === 'modified',
    );
  const ours = await modifiedIn(head);
  if (ours.length === 0) return [];
  const theirs = new Map((await modifiedIn(onto)).map((file) => [file.path, file]));
  return ours.flatMap(({ path, oldMode, before, mode, after }) => {
    const other = theirs.get(path);
    if (!other || other.after === after) return [];
    const sides = { onto: { mode: other.mode, id: other.after }, change: { mode, id: after } };
    return [{ path, base: { mode: oldMode, id: before }, ...sides }];
  });
}

/** Stages the merged file if it can. `isClean` says whether git has merged it. */
async function mergeFile(git: Git, file: Contested, isClean: boolean): Promise<boolean> {
  const { path, base, onto, change } = file;
  if ([base, onto, change].some((blob) => blob && !blob.mode.startsWith('100'))) return isClean;
  const read = (name: string): Promise<string> => git.run(['cat-file', 'blob', name]);
  const versions = {
    base: base ? await read(base.id) : null,
    onto: await read(onto.id),
    change: await read(change.id),
  };
  if (Object.values(versions).some((text) => NOT_TEXT.test(text ?? ''))) return isClean;

  const merged = mergeAdditions(versions);
  if (merged === null) {
    if (!isClean) return false;
    // A path goes through stdin, where its bytes are kept.
    const id = await git.line(['cat-file', '--batch-check=%(objectname)'], {
      input: `:0:${path}\n`,
    });
    return !/^\w+$/.test(id) || !shadowsDefinition(await read(id), versions);
  }
  if (shadowsDefinition(merged, versions)) return false;

  const id = await git.line(['hash-object', '-w', '--stdin'], { input: merged });
  const mode = base && change.mode !== base.mode ? change.mode : onto.mode;
  const input = nulSeparated([`${mode} ${id} 0\t${path}`]);
  await git.run(['update-index', '-z', '--index-info'], { input });
  return true;
}

/**
 * Follows git's merge, and merges the texts in which both sides added lines at one place. Git's clean
 * merges are redone too, since it may add a block again that `onto` has. Returns the paths still in conflict.
 */
export async function mergeTexts(
  project: Project,
  git: Git,
  commits: Rebase,
  { unmerged, isBinary }: { unmerged: string[]; isBinary: (path: string) => boolean },
): Promise<string[]> {
  const conflicts = new Set(unmerged.map(pathOf));
  const clean = (await modifiedByBoth(project, commits)).filter(({ path }) => !conflicts.has(path));
  for (const file of [...inConflict(unmerged), ...clean]) {
    if (isBinary(file.path)) continue;
    if (await mergeFile(git, file, !conflicts.has(file.path))) conflicts.delete(file.path);
    else conflicts.add(file.path);
  }
  return [...conflicts];
}

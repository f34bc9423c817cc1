import { LRUCache } from 'lru-cache';
import type { Project } from '../../schemas/project.js';
import { GitFailed } from './failures.js';
import { decoded, gitIn, pathOf } from './git.js';

const OBJECT_NAME = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

// A commit's contents never change, and starting git is slow.
const outputs = new LRUCache<string, string>({
  max: 2000,
  maxSize: 16_000_000,
  // A size must be positive, and an output may be empty.
  sizeCalculation: (output) => output.length + 1,
});

/** The output, in `latin1`, of a command that reads only these commits. It is not cached if one is a ref. */
async function cachedOutput(project: Project, args: string[], commits: string[]): Promise<string> {
  const key = JSON.stringify([project.stateDir, args]);
  const output = outputs.get(key) ?? (await gitIn(project).run(args, { encoding: 'latin1' }));
  if (commits.every((commit) => OBJECT_NAME.test(commit))) outputs.set(key, output);
  return output;
}

/** The same, for a command that was given `-z`. */
export async function cachedList(
  project: Project,
  args: string[],
  commits: string[],
  decode = decoded,
): Promise<string[]> {
  return decode(await cachedOutput(project, args, commits))
    .split('\0')
    .slice(0, -1);
}

export interface ChangedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** Git's mode, such as `120000` for a link. A deleted file has the mode that it had. */
  mode: string;
}

export interface RawChange extends ChangedFile {
  /** The object before and after; zeros where there is none, or git has not hashed it. */
  before: string;
  after: string;
  oldMode: string;
}

/** Reads the entries of `--raw -z`. */
export function rawChanges(entries: string[]): RawChange[] {
  const changes: RawChange[] = [];
  for (let index = 0; index < entries.length; index += 2) {
    const fields = (entries[index] ?? '').slice(1).split(' ');
    const [oldMode = '', newMode = '', before = '', after = '', letter] = fields;
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
    const mode = status === 'deleted' ? oldMode : newMode;
    changes.push({ path: entries[index + 1] ?? '', status, mode, oldMode, before, after });
  }
  return changes;
}

export const DIFF_TREE = ['diff-tree', '-r', '--no-renames', '--ignore-submodules=none'];

/** With `String` for `decode`, the paths stay in `latin1`. */
export async function changesBetween(
  project: Project,
  base: string,
  head: string,
  decode = decoded,
): Promise<RawChange[]> {
  const args = [...DIFF_TREE, '-z', base, head];
  return rawChanges(await cachedList(project, args, [base, head], decode));
}

export async function changedFiles(
  project: Project,
  base: string,
  head: string,
): Promise<ChangedFile[]> {
  const changes = await changesBetween(project, base, head);
  return changes.map(({ path, status, mode }) => ({ path, status, mode }));
}

/** Each file of a commit, as `mode type object`, a tab and its path. */
export function treeEntries(project: Project, commit: string): Promise<string[]> {
  return cachedList(project, ['ls-tree', '-r', '-z', commit], [commit]);
}

export async function listFiles(project: Project, commit: string): Promise<string[]> {
  return (await treeEntries(project, commit)).map(pathOf);
}

/** Each file of a commit, with its size in bytes. */
export async function fileSizes(project: Project, commit: string): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  for (const entry of await cachedList(project, ['ls-tree', '-r', '-l', '-z', commit], [commit])) {
    const [, size, path] = /^[^\t]* (\d+)\t(.*)/s.exec(entry) ?? [];
    if (path) sizes.set(path, Number(size));
  }
  return sizes;
}

/** For `fileAt`: UTF-8, but U+FFFD is followed by the bytes around it, so different bytes never read alike. */
export function losslessly(bytes: string): string {
  return bytes.replace(/[\x80-\xff]+/g, (run) =>
    decoded(run).replace('\ufffd', `\ufffd${Buffer.from(run, 'latin1').toString('hex')}\ufffd`),
  );
}

/** Null if the commit has no file there. A link gives its destination. */
export async function fileAt(
  project: Project,
  commit: string,
  path: string,
  decode = decoded,
): Promise<string | null> {
  try {
    return decode(await cachedOutput(project, ['cat-file', 'blob', `${commit}:${path}`], [commit]));
  } catch (error) {
    if (!(error instanceof GitFailed) || error.code) throw error;

    // A missing commit or object must not be mistaken for a missing file.
    await treeOf(project, commit);
    const git = gitIn(project, undefined, { env: { GIT_LITERAL_PATHSPECS: '1' } });
    if (/^\d+ blob /.test(await git.run(['ls-tree', commit, '--', path]))) throw error;
    return null;
  }
}

const PATHS_PER_CALL = 500;

/** A unified diff. `paths` are names, not patterns; an empty list gives an empty diff. */
export async function diffText(
  project: Project,
  base: string,
  head: string,
  { context = 3, paths }: { context?: number; paths?: string[] } = {},
): Promise<string> {
  const git = gitIn(project, undefined, { env: { GIT_LITERAL_PATHSPECS: '1' } });
  const args = [...DIFF_TREE, '--patch', `--unified=${context}`, base, head];
  if (!paths) return git.run(args);

  let text = '';
  for (let start = 0; start < paths.length; start += PATHS_PER_CALL) {
    text += await git.run([...args, '--', ...paths.slice(start, start + PATHS_PER_CALL)]);
  }
  return text;
}

export async function treeOf(project: Project, commit: string): Promise<string> {
  const args = ['rev-parse', '--verify', `${commit}^{tree}`];
  return (await cachedOutput(project, args, [commit])).trim();
}

import { join } from 'node:path';
import { isOfCandidate, liesIn } from '../../rules/optimize/paths.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Candidate } from '../../schemas/optimize/evaluation.js';
import { candidatePaths } from '../../schemas/optimize/problem.js';
import type { Project } from '../../schemas/project.js';
import { withScratch } from '../git/folders.js';
import { decoded, nulSeparated } from '../git/git.js';
import { gitIn, keepRef } from '../git/index.js';
import { frozenOf } from './records.js';

export interface CandidateFile {
  path: string;
  bytes: Buffer;
  executable: boolean;
}

interface TreeEntry {
  path: string;
  mode: string;
  object: string;
  size: number;
}

const MOST_FILES = 1000;
const MOST_MIB = 16;
// With no parent and one date, the same files always make the same commit.
const DATE = '@946684800 +0000';

async function entriesOf(project: Project, commit: string): Promise<TreeEntry[]> {
  const args = ['ls-tree', '-r', '-l', '-z', commit];
  return (await gitIn(project).list(args, { encoding: 'latin1' })).map((line) => {
    const tab = line.indexOf('\t');
    const [mode = '', , object = '', size] = line.slice(0, tab).split(/ +/);
    return { path: decoded(line.slice(tab + 1)), mode, object, size: Number(size) };
  });
}

/** Why these files cannot be a candidate, if they cannot. */
export function whyNoCandidate(
  { problem }: EvaluationContext,
  entries: Omit<TreeEntry, 'object'>[],
): string | null {
  const link = entries.find(({ mode }) => !mode.startsWith('100'));
  if (link) return `${link.path} is a link; a candidate holds only plain files`;
  const odd = entries.find(({ path }) => /[\p{Cc}\uFFFD]/u.test(path));
  if (odd) return `the name ${JSON.stringify(odd.path)} is not plain text`;
  const missing = candidatePaths(problem).find(
    (outer) => !entries.some(({ path }) => liesIn(path, outer)),
  );
  if (missing) return `${missing} is missing or an empty folder`;

  if (entries.length > MOST_FILES) return `the candidate has more than ${MOST_FILES} files`;
  const size = entries.reduce((sum, entry) => sum + entry.size, 0);
  return size > MOST_MIB * 2 ** 20 ? `the candidate is over ${MOST_MIB} MiB` : null;
}

export async function commitCandidate(project: Project, entries: TreeEntry[]): Promise<Candidate> {
  const id = await withScratch(project, async (folder) => {
    const git = gitIn(project, undefined, { env: { GIT_INDEX_FILE: join(folder, 'index') } });
    const lines = entries.map(({ mode, object, path }) => `${mode} ${object}\t${path}`);
    await git.run(['update-index', '-z', '--index-info'], { input: nulSeparated(lines) });
    return git.line(['write-tree']);
  });
  const commit = await gitIn(project).line(['commit-tree', id], {
    input: 'Candidate\n',
    env: { GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE },
  });
  await keepRef(project, `candidates/${id}`, commit);
  return { id, commit };
}

/** Reduces a coder's snapshot to the candidate's files. All else in it is dropped. */
export async function candidateOf(
  context: EvaluationContext,
  commit: string,
): Promise<{ candidate: Candidate } | { problem: string }> {
  const { project, problem } = context;
  const named = (entries: TreeEntry[]) =>
    candidatePaths(problem).filter((outer) => entries.some(({ path }) => path === outer));
  const all = await entriesOf(project, commit);
  const entries = all.filter(({ path }) => isOfCandidate(problem, path));
  const fault = whyNoCandidate(context, entries);
  if (fault) return { problem: fault };

  const files = named(await entriesOf(project, (await frozenOf(context)).baseline.commit));
  const now = named(entries);
  const swapped = [...files, ...now].find((path) => files.includes(path) !== now.includes(path));
  if (swapped)
    return { problem: `${swapped} must stay a ${files.includes(swapped) ? 'file' : 'folder'}` };
  return { candidate: await commitCandidate(project, entries) };
}

/** A candidate's files, byte for byte. */
export async function candidateFiles(project: Project, commit: string): Promise<CandidateFile[]> {
  const entries = await entriesOf(project, commit);
  if (entries.length === 0) return [];
  const input = entries.map(({ object }) => `${object}\n`).join('');
  const batch = await gitIn(project).run(['cat-file', '--batch'], { input, encoding: 'latin1' });

  let end = -1;
  return entries.map(({ path, mode, size }) => {
    const start = batch.indexOf('\n', end + 1) + 1;
    end = start + size;
    const bytes = Buffer.from(batch.slice(start, end), 'latin1');
    return { path, bytes, executable: mode === '100755' };
  });
}

import { addressOf, referencesIn, unique } from '../../rules/memory/references.js';
import { isBot, isGenerated } from '../../rules/memory/triage.js';
import { BadInput } from '../../schemas/errors.js';
import type {
  History,
  IssueRef,
  Merged,
  MergedWork,
  Repo,
  TouchedFile,
} from '../../schemas/memory/work.js';
import type { Git } from '../git/git.js';
import { boundedDiff } from './patch.js';

const MOST_PATCHES = 60;
const LARGEST_PATCH_LINES = 3000;
const PULL_MERGE = /^Merge pull request #(\d+)\b/;
const SQUASH = /\(#(\d+)\)$/;
const BACK_MERGE = /^Merge (remote-tracking branch|branch '(main|master|develop|trunk)'|.* of )/;

interface Commit {
  sha: string;
  parents: string[];
  author: string;
  time: number;
  subject: string;
  body: string;
}

/** One piece of work: a commit, with those that it merged. */
interface MergedCommit {
  commit: Commit;
  branchCommits: Commit[];
}

async function commitsIn(git: Git, revisions: string[]): Promise<Commit[]> {
  const format = '--format=%x00%H%x00%P%x00%an%x00%ct%x00%s%x00%b%x00';
  const args = ['rev-list', '--reverse', '--encoding=UTF-8', format, ...revisions, '--'];
  const fields = (await git.run(args)).split('\0');
  const commits: Commit[] = [];
  for (let at = 1; at + 6 < fields.length; at += 7) {
    const own = fields.slice(at, at + 6);
    const [sha = '', parents, author = '', time, subject = '', body = ''] = own;
    const list = parents ? parents.split(' ') : [];
    commits.push({ sha, parents: list, author, time: Number(time), subject, body: body.trim() });
  }
  return commits;
}

function pullOf({ subject }: Commit): number | null {
  return Number((PULL_MERGE.exec(subject) ?? SQUASH.exec(subject))?.[1]) || null;
}

function resolvedBy({ subject, body }: Commit): IssueRef[] {
  return referencesIn(subject, body, null).closing;
}

/** A merge of a release branch, or of main into a branch, is not one piece of work. */
function bundlesWork({ commit, branchCommits }: MergedCommit): boolean {
  if (branchCommits.some(({ subject }) => PULL_MERGE.test(subject))) return true;
  if (branchCommits.filter(pullOf).length > 1) return true;
  if (pullOf(commit)) return false;
  const issues = branchCommits.flatMap((each) => resolvedBy(each)[0] ?? []);
  return BACK_MERGE.test(commit.subject) || unique(issues).length > 1;
}

async function mergedCommits(git: Git, revisions: string[]): Promise<MergedCommit[]> {
  const excluded = revisions.filter((revision) => revision.startsWith('^'));
  const found: MergedCommit[] = [];
  for (const commit of await commitsIn(git, ['--first-parent', ...revisions])) {
    const [first, ...merged] = commit.parents;
    const branch = [...merged, `^${first}`, ...excluded];
    const piece = { commit, branchCommits: merged.length > 0 ? await commitsIn(git, branch) : [] };
    const isBundle = merged.length > 0 && bundlesWork(piece);
    found.push(...(isBundle ? await mergedCommits(git, branch) : [piece]));
  }
  return found;
}

/** A host puts the pull request's title below a merge's subject; git itself puts nothing there. */
function titleOf({ subject, body }: Commit, own: Commit[]): string {
  if (!subject.startsWith('Merge ')) return subject;
  const [firstLine = ''] = body.split('\n');
  if (!/^([#*]|Conflicts:|(close|fix|resolve)\w*:? \S*\d$|$)/i.test(firstLine)) return firstLine;
  const resolving = own.find((each) => resolvedBy(each).length > 0);
  return (resolving ?? own[0])?.subject ?? subject;
}

function listed({ commit, branchCommits }: MergedCommit, repo: Repo | null): Merged {
  const own = branchCommits.filter(({ parents }) => parents.length === 1);
  const pull = pullOf(commit);
  const messages = own.map((each) => `${each.subject}\n\n${each.body}`);
  const authors = (own.length > 0 ? own : [commit]).map(({ author }) => author);

  return {
    name: pull ? `PR #${pull}` : `commit ${commit.sha.slice(0, 7)}`,
    pull,
    commit: commit.sha,
    url: repo && `${addressOf(repo)}/${pull ? `pull/${pull}` : `commit/${commit.sha}`}`,
    title: titleOf(commit, own),
    body: [commit.body, ...messages].join('\n\n').trim(),
    author: authors[0] ?? commit.author,
    byBot: authors.every(isBot),
    labels: [],
    mergedAt: new Date(commit.time * 1000).toISOString(),
  };
}

async function changeOf(
  git: Git,
  { sha, parents }: Commit,
): Promise<Pick<MergedWork, 'files' | 'diff'>> {
  const compare = ['diff-tree', '-r', '--no-renames', parents[0] ?? '', sha];
  const files = (await git.list([...compare, '--numstat', '-z'])).map((line): TouchedFile => {
    const [added, deleted, ...path] = line.split('\t');
    return { path: path.join('\t'), added: Number(added) || 0, deleted: Number(deleted) || 0 };
  });

  const shown = files
    .filter((file) => !isGenerated(file.path) && file.added + file.deleted <= LARGEST_PATCH_LINES)
    .slice(0, MOST_PATCHES)
    .map(({ path }) => `:(literal)${path}`);
  const patch = shown.length > 0 ? await git.run([...compare, '--patch', '--', ...shown]) : '';
  return { files, diff: boundedDiff(patch.split(/^(?=diff --git )/m)) };
}

async function read(git: Git, piece: MergedCommit, repo: Repo | null): Promise<MergedWork> {
  const merged = listed(piece, repo);
  const subjects = [piece.commit, ...piece.branchCommits].map(({ subject }) => subject);
  const texts = [merged, ...subjects.map((title) => ({ title, body: '' }))];
  const references = texts.map(({ title, body }) => referencesIn(title, body, repo));
  const issues = (kind: 'closing' | 'implied') =>
    unique(references.flatMap((each) => each[kind])).filter(
      (ref) => ref.repo || ref.number !== merged.pull,
    );

  const [first, ...others] = issues('closing').length > 0 ? issues('closing') : issues('implied');
  const issue = first ? { ...first, title: '', body: '', labels: [] } : null;
  return { ...merged, ...(await changeOf(git, piece.commit)), issue, others };
}

export async function commitHistory(git: Git, range: string, repo: Repo | null): Promise<History> {
  const parsed = /^[^-]/.test(range) ? await git.attempt(['rev-parse', range, '--']) : null;
  if (parsed?.exitCode !== 0) {
    throw new BadInput(
      `--from-git ${range} names no commits of this repo; give a range such as v1.2..main or HEAD~20..`,
    );
  }
  const revisions = parsed.stdout.split('\n').filter((line) => /^\^?[0-9a-f]+$/.test(line));

  // A first commit, or a shallow clone's oldest, has nothing to be compared with.
  const merged = (await mergedCommits(git, revisions))
    .filter(({ commit }) => commit.parents.length > 0)
    .map((piece) => ({ ...listed(piece, repo), read: () => read(git, piece, repo) }));
  return { repo, merged };
}

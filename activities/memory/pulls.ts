import { fullName } from '../../rules/memory/references.js';
import { isBot, isGenerated } from '../../rules/memory/triage.js';
import { BadInput, Refusal } from '../../schemas/errors.js';
import type { History, Merged, MergedWork, Repo } from '../../schemas/memory/work.js';
import { type Gh, Unavailable } from '../github/gh.js';
import { boundedDiff } from './patch.js';
import { issuesOf } from './pull-issues.js';

interface Pull {
  number: number;
  title: string;
  body: string | null;
  html_url: string;
  user: { login: string; type?: string } | null;
  labels?: { name: string }[];
  head?: { ref: string };
  updated_at: string;
  merged_at: string | null;
  merge_commit_sha?: string | null;
}
type MergedPull = Pull & { merged_at: string };

interface PullFile {
  filename: string;
  additions?: number;
  deletions?: number;
  /** Left out for a binary file, and for a very large change. */
  patch?: string;
}

export type PullChoice = { numbers: number[] } | { sinceHours: number };

async function named(gh: Gh, repo: Repo, numbers: number[]): Promise<MergedPull[]> {
  const pulls: MergedPull[] = [];
  for (const number of new Set(numbers)) {
    const pull = await gh.get<Pull>(`repos/${fullName(repo)}/pulls/${number}`);
    if (!pull.merged_at) {
      throw new Refusal(
        `PR #${number} of ${fullName(repo)} is not merged; only merged work is distilled`,
      );
    }
    pulls.push({ ...pull, merged_at: pull.merged_at });
  }
  return pulls;
}

/** The list cannot be sorted by merge. But a merge is an update, so none lies past the first older one. */
async function mergedSince(gh: Gh, repo: Repo, hours: number): Promise<MergedPull[]> {
  const start = Date.now() - hours * 3_600_000;
  const recent = (time: string) => Date.parse(time) >= start;
  const query = 'state=closed&sort=updated&direction=desc&per_page=100';

  // By number, since an update during the paging pushes one onto the next page as well.
  const pulls = new Map<number, MergedPull>();
  for await (const page of gh.pages<Pull>(`repos/${fullName(repo)}/pulls`, query)) {
    for (const { merged_at, ...pull } of page) {
      if (merged_at && recent(merged_at)) pulls.set(pull.number, { ...pull, merged_at });
    }
    if (!page.every((pull) => recent(pull.updated_at))) break;
  }
  return [...pulls.values()];
}

function listed(pull: MergedPull): Merged {
  const author = pull.user?.login ?? 'a deleted user';
  return {
    name: `PR #${pull.number}`,
    pull: pull.number,
    commit: pull.merge_commit_sha ?? null,
    url: pull.html_url,
    title: pull.title,
    body: pull.body ?? '',
    author,
    byBot: pull.user?.type === 'Bot' || isBot(author),
    labels: (pull.labels ?? []).map(({ name }) => name),
    mergedAt: pull.merged_at,
  };
}

async function read(gh: Gh, repo: Repo, pull: MergedPull): Promise<MergedWork> {
  const files: PullFile[] = [];
  const path = `repos/${fullName(repo)}/pulls/${pull.number}/files`;
  for await (const page of gh.pages<PullFile>(path, 'per_page=100')) files.push(...page);

  const patches = files
    .filter(({ filename, patch }) => patch && !isGenerated(filename))
    .map(({ filename, patch }) => `--- a/${filename}\n+++ b/${filename}\n${patch}\n`);
  const merged = listed(pull);
  return {
    ...merged,
    files: files.map(({ filename, additions = 0, deletions = 0 }) => ({
      path: filename,
      added: additions,
      deleted: deletions,
    })),
    diff: boundedDiff(patches),
    ...(await issuesOf(gh, repo, merged, pull.head?.ref ?? '')),
  };
}

export async function pullHistory(gh: Gh, repo: Repo, choice: PullChoice): Promise<History> {
  const listing =
    'numbers' in choice
      ? named(gh, repo, choice.numbers)
      : mergedSince(gh, repo, choice.sinceHours);
  const pulls = await listing.catch((error: unknown) => {
    if (!(error instanceof Unavailable)) throw error;
    const what = 'numbers' in choice ? `PR #${choice.numbers.join(', #')}` : 'the pull requests';
    throw new BadInput(
      `cannot read ${what} of ${fullName(repo)} (${error.message}); check --repo, and that your gh login may read it`,
    );
  });

  const oldestFirst = pulls.sort((a, b) => a.merged_at.localeCompare(b.merged_at));
  const merged = oldestFirst.map((pull) => ({ ...listed(pull), read: () => read(gh, repo, pull) }));
  return { repo, merged };
}

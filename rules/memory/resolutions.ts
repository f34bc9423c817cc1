import type { EntryHeader } from '../../schemas/memory/entry.js';
import type { Merged, MergedWork, Repo, Resolution } from '../../schemas/memory/work.js';
import { addressOf } from './references.js';

/** What an entry records of its sources, so that work read from git is recognised on GitHub, and back. */
export function sourcesOf({ url, commit }: Merged): string[] {
  return [url, commit].filter((source) => source !== null);
}

/** `ownName` stands for the repo in ids. */
function resolutionOf(work: MergedWork, own: Repo | null, ownName: string): Resolution {
  const { issue } = work;
  const repo = issue?.repo ?? own;
  const number = issue?.number ?? work.pull;
  return {
    id: `${issue?.repo?.name ?? ownName}-${number ?? work.commit?.slice(0, 12)}`,
    number,
    url: issue ? repo && `${addressOf(repo)}/issues/${issue.number}` : work.url,
    foreign: Boolean(issue?.repo),
    issue,
    works: [work],
  };
}

/** One for each issue, with all the work that resolved it. */
export function resolutionsOf(
  works: MergedWork[],
  own: Repo | null,
  ownName: string,
): Resolution[] {
  const byId = new Map<string, Resolution>();
  for (const work of works) {
    const resolution = resolutionOf(work, own, ownName);
    const earlier = byId.get(resolution.id.toLowerCase());
    if (earlier) earlier.works.push(work);
    else byId.set(resolution.id.toLowerCase(), resolution);
  }
  return [...byId.values()];
}

/** What its file's name starts with. */
export function keyOf({ number, works }: Resolution): string {
  return String(number ?? `commit-${works[0].commit?.slice(0, 7)}`);
}

/** Without the owner, so that a fork knows the entries of the repo that it came from. */
function repoIn(url: string | null): string | undefined {
  return /([^/]+)(\/-)?\/(issues|pull)\/\d+/.exec(url ?? '')?.[1]?.toLowerCase();
}

type EntryIssue = Pick<EntryHeader, 'id' | 'issueNumber' | 'issueUrl'>;

export function sameIssue(a: EntryIssue, b: EntryIssue): boolean {
  if (a.id.toLowerCase() === b.id.toLowerCase()) return true;
  if (a.issueNumber === null || a.issueNumber !== b.issueNumber) return false;
  return repoIn(a.issueUrl) === repoIn(b.issueUrl);
}

/** Whether the entry is about the resolution's issue. */
export function covers(header: EntryHeader, { id, number, url, foreign }: Resolution): boolean {
  if (sameIssue(header, { id, issueNumber: number, issueUrl: url })) return true;
  if (foreign || number === null || header.issueNumber !== number) return false;
  // Where one of the two does not know the repo's address, the number is enough.
  return header.issueUrl === null || (url === null && !header.distilledFrom);
}

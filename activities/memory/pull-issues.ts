import { fullName, readReference, referencesIn, unique } from '../../rules/memory/references.js';
import { onError } from '../../schemas/errors.js';
import type { Issue, IssueRef, Merged, MergedWork, Repo } from '../../schemas/memory/work.js';
import { type Gh, Unavailable } from '../github/gh.js';

const MOST_LOOKED_UP = 5;
const LINKED = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { closingIssuesReferences(first: 10) { nodes { url } } }
  }
}`;

interface Linked {
  data?: {
    repository?: {
      pullRequest?: { closingIssuesReferences?: { nodes: ({ url: string } | null)[] } };
    };
  };
}

interface GitHubIssue {
  title: string;
  body: string | null;
  labels?: { name: string }[];
  pull_request?: object;
}

/** Issues that were linked by hand, of which the text shows nothing. */
async function linkedIssues(gh: Gh, repo: Repo, number: number | null): Promise<IssueRef[]> {
  const variables = { owner: repo.owner, name: repo.name, number };
  const answer = await gh.graphql<Linked>(LINKED, variables).catch(onError(Unavailable, null));
  const nodes = answer?.data?.repository?.pullRequest?.closingIssuesReferences?.nodes ?? [];
  return unique(nodes.flatMap((node) => (node ? readReference(node.url, repo) : [])));
}

/** Null if the number is a pull request's. An issue that cannot be read is left without text. */
async function lookUp(gh: Gh, own: Repo, ref: IssueRef): Promise<Issue | null> {
  const repo = ref.repo ?? own;
  const path = `repos/${fullName(repo)}/issues/${ref.number}`;
  const found =
    repo.host === own.host
      ? await gh.get<GitHubIssue>(path).catch(onError(Unavailable, null))
      : null;
  if (found?.pull_request) return null;
  const labels = (found?.labels ?? []).map(({ name }) => name);
  return { ...ref, title: found?.title ?? '', body: found?.body ?? '', labels };
}

async function firstIssue(gh: Gh, repo: Repo, refs: IssueRef[]) {
  for (const [at, ref] of refs.slice(0, MOST_LOOKED_UP).entries()) {
    const issue = await lookUp(gh, repo, ref);
    if (issue) return { issue, others: refs.slice(at + 1) };
  }
  return null;
}

/** The issues that a pull request resolves, from the most reliable source that names one. */
export async function issuesOf(
  gh: Gh,
  repo: Repo,
  { title, body, pull }: Merged,
  branch: string,
): Promise<Pick<MergedWork, 'issue' | 'others'>> {
  const { closing, implied } = referencesIn(title, body, repo);
  const found =
    (await firstIssue(gh, repo, closing)) ??
    (await firstIssue(gh, repo, await linkedIssues(gh, repo, pull))) ??
    (await firstIssue(gh, repo, implied));
  if (found) return found;

  // GitHub names a branch made for an issue so. The number counts only if such an issue exists.
  const number = Number(/(?:^|\/)(?:issue-)?([1-9]\d{0,8})-[a-z]/i.exec(branch)?.[1]);
  const issue = number ? await lookUp(gh, repo, { repo: null, number }) : null;
  return { issue: issue?.title ? issue : null, others: [] };
}

import { fingerprint } from '../../rules/improve/ledger.js';
import { addressOf, fullName, repoNamed } from '../../rules/memory/references.js';
import { count, headOf } from '../../rules/text.js';
import { BadInput } from '../../schemas/errors.js';
import type { TrackerIssue } from '../../schemas/improve/issue.js';
import type { Repo } from '../../schemas/memory/work.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import { say } from '../../system/terminal.js';
import { type Git, targetGit } from '../git/git.js';
import type { Scope } from '../process/scope.js';
import { Gh, Unavailable } from './gh.js';
import { ghHost, remoteRepo } from './repo.js';

const MOST_ISSUES = 200;
const LONGEST_BODY = 8000;
const LONGEST_COMMENT = 2000;
const MOST_COMMENTS = 10;
const HAS_RIGHTS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const GIVEN = /^(?:#|(.+?)(?:#|\/issues\/))?([1-9]\d{0,8})(?:[/?#].*)?$/;
/** Characters that a reader of the issue does not see, and a model does. */
const UNSEEN = /[\p{Bidi_Control}\u200b\u2060-\u2064\ufeff\u{e0000}-\u{e007f}]/gu;
/** GitHub hides an HTML comment, but not inside code, where it may be the very input that fails. */
const CODE_OR_COMMENT =
  /(^ {0,3}(```|~~~)[\s\S]*?^ {0,3}\2|`[^`\n]+`)|<!--[\s\S]*?-->|^ {0,3}<!--[\s\S]*/gm;

interface Listed {
  number: number;
  title: string;
  body: string | null;
  state: string;
  comments: number;
  pull_request?: object;
  labels?: { name: string }[];
  type?: { name: string } | null;
}

interface IssuePlace {
  repo: Repo;
  number: string;
}

interface Comment {
  body: string | null;
  author_association: string;
  user: { login: string } | null;
}

function visible(text: string | null, longest: number): string {
  const shown = (text ?? '').replace(/\r\n?/g, '\n').replace(CODE_OR_COMMENT, '$1');
  return headOf(shown.replace(UNSEEN, '').trim(), longest);
}

async function withComments(
  gh: Gh,
  repo: Repo,
  own: Repo | null,
  found: Listed,
  longestBody = LONGEST_BODY,
): Promise<TrackerIssue> {
  const { number } = found;
  const all: Comment[] = [];
  if (found.comments > 0) {
    const path = `repos/${fullName(repo)}/issues/${number}/comments`;
    for await (const page of gh.pages<Comment>(path, 'per_page=100')) all.push(...page);
  }
  const comments = all
    .filter(({ author_association }) => HAS_RIGHTS.includes(author_association))
    .slice(-MOST_COMMENTS)
    .map(({ user, body }) => ({ author: user?.login ?? '', body: visible(body, LONGEST_COMMENT) }));

  const url = `${addressOf(repo)}/issues/${number}`;
  const isOwn = own !== null && fullName(own).toLowerCase() === fullName(repo).toLowerCase();
  return {
    fp: fingerprint({ title: url, scope: 'issue' }),
    number,
    ref: `${isOwn ? '' : fullName(repo)}#${number}`,
    url,
    title: found.title.replace(UNSEEN, '').trim() || `Issue ${number}`,
    body: visible(found.body, longestBody),
    comments,
    comments_left_out: all.length - comments.length,
  };
}

/** gh would ask its own host about another host's repo, and might find one of the same name there. */
function checked(repo: Repo | null, flag: string): Repo {
  if (!repo)
    throw new BadInput(
      `${flag} needs a remote on GitHub, named upstream or origin; an issue's URL does not`,
    );
  if (repo.host.toLowerCase() === ghHost().toLowerCase()) return repo;
  throw new BadInput(
    `${flag} is on ${repo.host}, and gh asks ${ghHost()}; set GH_HOST if that host runs GitHub`,
  );
}

function placeOf(given: string, own: Repo | null, flag: string): IssuePlace {
  const [, address, number] = GIVEN.exec(given.trim()) ?? [];
  const repo = address === undefined ? own : repoNamed(address, ghHost());
  if (number === undefined || (address !== undefined && !repo))
    throw new BadInput(`${flag} must be an issue's number or URL, got "${given}"`);
  return { repo: checked(repo, `${flag} ${given}`), number };
}

function orCannotRead<T>(what: string, reading: Promise<T>): Promise<T> {
  return reading.catch((error: unknown) => {
    if (!(error instanceof Unavailable)) throw error;
    throw new BadInput(
      `cannot read ${what} (${error.message}); check it, and that your gh login may read it`,
    );
  });
}

function nameOf({ repo, number }: IssuePlace): string {
  return `issue ${fullName(repo)}#${number}`;
}

async function issueAt(gh: Gh, place: IssuePlace, flag: string): Promise<Listed> {
  const path = `repos/${fullName(place.repo)}/issues/${place.number}`;
  const found = await orCannotRead(nameOf(place), gh.get<Listed>(path));
  if (!found.pull_request) return found;
  throw new BadInput(`${nameOf(place)} is a pull request, and ${flag} takes an issue`);
}

/** The oldest first, and at least one more than are taken if there are that many. */
async function labelled(gh: Gh, repo: Repo, label: string): Promise<Listed[]> {
  const query = `state=open&labels=${encodeURIComponent(label)}&sort=created&direction=asc&per_page=100`;
  const found: Listed[] = [];
  for await (const page of gh.pages<Listed>(`repos/${fullName(repo)}/issues`, query)) {
    found.push(...page.filter(({ pull_request }) => !pull_request));
    if (found.length > MOST_ISSUES) break;
  }
  return found;
}

/** Reads the open issues that the config names, through the user's own `gh`. */
export async function readIssues(
  run: RunInfo,
  scope: Scope,
): Promise<{ issues: TrackerIssue[]; notes: string[] }> {
  const { issues: named = [], issue_label: label = null } = run.config;
  if (named.length === 0 && label === null) return { issues: [], notes: [] };

  const own = await remoteRepo(targetGit(projectOf(run)));
  const places = named.map((given) => placeOf(given, own, '--issue'));
  const notes: string[] = [];
  const gh = await Gh.find(scope, say, 'leave out --issue and --issue-label');
  const open = new Map<string, { repo: Repo; found: Listed }>();
  const add = (repo: Repo, found: Listed) =>
    open.set(`${fullName(repo).toLowerCase()}#${found.number}`, { repo, found });

  for (const place of places) {
    const found = await issueAt(gh, place, '--issue');
    if (found.state === 'closed') notes.push(`The ${nameOf(place)} is closed, so it is left out.`);
    else add(place.repo, found);
  }
  if (label !== null) {
    const repo = checked(own, `--issue-label ${label}`);
    const all = await orCannotRead(`the issues of ${fullName(repo)}`, labelled(gh, repo, label));
    if (all.length === 0)
      notes.push(`No open issue of ${fullName(repo)} has the label "${label}".`);
    for (const found of all) add(repo, found);
  }
  if (open.size > MOST_ISSUES)
    notes.push(`A run takes ${MOST_ISSUES} issues at most, so the newest are left out.`);

  const issues: TrackerIssue[] = [];
  for (const { repo, found } of [...open.values()].slice(0, MOST_ISSUES)) {
    const what = `the comments on ${fullName(repo)}#${found.number}`;
    issues.push(await orCannotRead(what, withComments(gh, repo, own, found)));
  }
  if (issues.length > 0)
    notes.push(`${count(issues.length, 'issue')} to work on, before the audit's own finds.`);
  return { issues, notes };
}

/** Reads one issue, open or closed, for a ticket. Its type, if it has one, is among the labels. */
export async function readIssue(
  given: string,
  { git, longestBody, scope }: { git: Git; longestBody: number; scope: Scope },
): Promise<TrackerIssue & { labels: string[]; closed: boolean }> {
  const own = await remoteRepo(git);
  const place = placeOf(given, own, 'cih ticket');
  const gh = await Gh.find(scope, say, 'write the ticket as a file');
  const found = await issueAt(gh, place, 'cih ticket');
  const reading = withComments(gh, place.repo, own, found, longestBody);
  return {
    ...(await orCannotRead(`the comments on ${nameOf(place)}`, reading)),
    labels: [found.type, ...(found.labels ?? [])].flatMap((label) => label?.name ?? []),
    closed: found.state === 'closed',
  };
}

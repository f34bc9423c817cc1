export interface Repo {
  host: string;
  owner: string;
  name: string;
}

export interface IssueRef {
  /** Null for the repo that the work was merged into. */
  repo: Repo | null;
  number: number;
}

export interface Issue extends IssueRef {
  /** Empty, as are the body and the labels, if the issue could not be read. */
  title: string;
  body: string;
  labels: string[];
}

/** A merged pull request, or a commit, as a list shows it. */
export interface Merged {
  /** For people: `PR #12` or `commit 1a2b3c4`. */
  name: string;
  pull: number | null;
  commit: string | null;
  url: string | null;
  title: string;
  body: string;
  author: string;
  byBot: boolean;
  labels: string[];
  /** As ISO 8601. */
  mergedAt: string;
}

export interface TouchedFile {
  path: string;
  added: number;
  deleted: number;
}

export interface MergedWork extends Merged {
  files: TouchedFile[];
  diff: string;
  /** The issue that it is keyed to, and the others that it resolves. */
  issue: Issue | null;
  others: IssueRef[];
}

export interface Skipped {
  name: string;
  title: string;
  reason: string;
}

/** Where merged work is read from. */
export interface History {
  repo: Repo | null;
  /** Oldest first. What takes further requests is read only for work that needs it. */
  merged: (Merged & { read(): Promise<MergedWork> })[];
}

/** All that goes into one draft. */
export interface Resolution {
  id: string;
  /** The issue's number; without one, the pull request's. */
  number: number | null;
  url: string | null;
  /** Whether the issue is in another repo. */
  foreign: boolean;
  issue: Issue | null;
  works: [MergedWork, ...MergedWork[]];
}

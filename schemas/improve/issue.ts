/** A GitHub issue that the user wants worked on. Anyone may have written its text. */
export interface TrackerIssue {
  /** Its entry in the ledger. */
  fp: string;
  number: number;
  /** As a commit message names it: `#12`, or `owner/name#12` in another repo. */
  ref: string;
  url: string;
  title: string;
  body: string;
  /** Only those by the repo's owners, members and collaborators. */
  comments: { author: string; body: string }[];
  comments_left_out: number;
}

import type { TrackerIssue } from '../../schemas/improve/issue.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import { clip } from '../text.js';
import { fingerprint, isClosed } from './ledger.js';

const MOST_SHOWN = 10;

/** The user asked for it, so it has the highest value. Its text is kept apart, and out of the workflow's history. */
export function issueEntry({ fp, ref, url, title, body, comments }: TrackerIssue): LedgerEntry {
  const form = fingerprint({ title, scope: JSON.stringify([body, comments]) });
  return {
    fp,
    title: clip(title, 200),
    scope: ref,
    ...{ value: 1, confidence: 0.5, effort: 0.5, risk: 0.5 },
    rationale: `Reported in ${url}.`,
    state: 'open',
    attempt_count: 0,
    cooldown_until: null,
    failures: [],
    issue: { ref, form },
  };
}

/** The open issues whose text an audit is shown. The rest wait their turn. */
export function shownIssues(entries: LedgerEntry[]): LedgerEntry[] {
  return entries.filter(({ issue, state }) => issue && state === 'open').slice(0, MOST_SHOWN);
}

/** An earlier run's issue is forgotten if it is no longer asked for, and starts afresh if its text has changed. */
export function isInherited(entry: LedgerEntry, asked: TrackerIssue[]): boolean {
  if (!entry.issue || entry.state === 'merged') return true;
  const issue = asked.find(({ fp }) => fp === entry.fp);
  return issue ? issueEntry(issue).issue?.form === entry.issue.form : isClosed(entry);
}

import type { TrackerIssue } from '../../schemas/improve/issue.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import { clip } from '../text.js';
import { fingerprint, isClosed } from './ledger.js';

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

/** An earlier run's issue is forgotten if it is no longer asked for, and starts afresh if its text has changed. */
export function isInherited(entry: LedgerEntry, asked: TrackerIssue[]): boolean {
  if (!entry.issue) return true;
  const issue = asked.find(({ fp }) => fp === entry.fp);
  return issue ? issueEntry(issue).issue?.form === entry.issue.form : isClosed(entry);
}

/** For an issue that is asked for, though an earlier run has closed its entry. */
export function whyLeftOut({ issue, state, failures }: LedgerEntry): string {
  const past =
    state === 'merged' ? 'has made a change for it.' : `gave it up. ${failures.at(-1) ?? ''}`;
  return `Issue ${issue?.ref} is left out, as an earlier run ${past}\nTo have it tried again, edit it or comment on it, or run without --continuous.`;
}

import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils';
import type { Opportunity } from '../../schemas/improve/answers.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { Ledger, LedgerEntry } from '../../schemas/improve/ledger.js';
import { clip } from '../text.js';

// Each rule returns the entries that it changes, and leaves the ledger as it is.

export const MOST_ACTIVE = 200;
const MOST_SHOWN = { issues: 10, others: 60 };
const MOST_PASSES = 3;

type RetryLimits = Pick<ImproveConfig, 'cooldown_iterations' | 'opportunity_max_attempts'>;

export function fingerprint({ title, scope }: Pick<Opportunity, 'title' | 'scope'>): string {
  const name = title.trim().toLowerCase().replace(/\s+/g, ' ');
  return bytesToHex(sha256(utf8ToBytes(`${name}|${scope}`))).slice(0, 16);
}

export function isClosed(entry: LedgerEntry): boolean {
  return entry.state === 'merged' || entry.state === 'expired';
}

export function deservesTeam(entry: LedgerEntry, threshold: number): boolean {
  return entry.state === 'open' && entry.value >= threshold;
}

/** An audit may score an entry anew, but it cannot reopen one or clear its record. */
export function addOpportunities(ledger: Ledger, opportunities: Opportunity[]): LedgerEntry[] {
  const changed = new Map<string, LedgerEntry>();
  for (const { title, scope, value, confidence, effort, risk, rationale } of opportunities) {
    const fp = fingerprint({ title, scope });
    const known = ledger[fp];
    if (known && isClosed(known)) continue;
    changed.set(fp, {
      ...known,
      fp,
      title,
      scope,
      value,
      confidence,
      effort,
      risk,
      rationale: clip(rationale, 2000),
      state: known?.state ?? 'open',
      attempt_count: known?.attempt_count ?? 0,
      cooldown_until: known?.cooldown_until ?? null,
      failures: known?.failures ?? [],
    });
  }
  return [...changed.values()];
}

export function reopenCooled(entries: LedgerEntry[], iteration: number): LedgerEntry[] {
  return entries
    .filter((entry) => entry.state === 'cooldown' && (entry.cooldown_until ?? 0) <= iteration)
    .map((entry) => ({ ...entry, state: 'open', cooldown_until: null }));
}

export function markMerged(entry: LedgerEntry): LedgerEntry {
  return { ...entry, state: 'merged', cooldown_until: null };
}

export function markExpired(entry: LedgerEntry, reason: string): LedgerEntry {
  if (isClosed(entry)) return entry;
  const failures = [...entry.failures, clip(reason, 500)].slice(-5);
  return { ...entry, state: 'expired', cooldown_until: null, failures };
}

/** Waiting is no failed attempt. But the ledger must drain, even if the audits never answer for an entry. */
export function markPassedOver(entry: LedgerEntry): LedgerEntry {
  const waiting = { ...entry, passed_over: (entry.passed_over ?? 0) + 1 };
  if (waiting.passed_over < MOST_PASSES) return waiting;
  return markExpired(
    waiting,
    `It was passed over in ${MOST_PASSES} iterations in which a team was free and its files were not in use.`,
  );
}

export function markDismissed(entry: LedgerEntry, why: string): LedgerEntry {
  const what = entry.issue ? 'could not reproduce it, or found nothing to change' : 'dismissed it';
  return markExpired(entry, `The audit ${what}: ${why}`);
}

/** What the user has declined is closed for good, even if it had landed. */
export function markDeclined(entry: LedgerEntry, why: string): LedgerEntry {
  const reason = clip(`The maintainer declined it: ${why}`, 500);
  const failures = entry.failures.filter((each) => each !== reason);
  return markExpired({ ...entry, state: 'open', failures }, reason);
}

/** An earlier run's change no longer fits. That is no failed attempt: the repo moved on. */
export function markReopened(entry: LedgerEntry, reason: string): LedgerEntry {
  return { ...entry, state: 'open', failures: [...entry.failures, clip(reason, 500)].slice(-5) };
}

export function markFailed(
  entry: LedgerEntry,
  reason: string,
  iteration: number,
  limits: RetryLimits,
): LedgerEntry {
  if (isClosed(entry)) return entry;
  const spent = { ...markExpired(entry, reason), attempt_count: entry.attempt_count + 1 };
  if (spent.attempt_count >= limits.opportunity_max_attempts) return spent;
  return { ...spent, state: 'cooldown', cooldown_until: iteration + limits.cooldown_iterations };
}

/** An earlier run's entry. Its cooldown was counted in that run's iterations, so it is over. */
export function inheritedEntry(entry: LedgerEntry): LedgerEntry {
  return isClosed(entry) ? entry : { ...entry, state: 'open', cooldown_until: null };
}

/** The entries that the workflow carries: the most valuable of those that can still earn a team. */
export function activeEntries(ledger: Ledger, threshold: number): Ledger {
  const live = Object.values(ledger)
    .filter((entry) => !isClosed(entry) && entry.value >= threshold)
    .sort((a, b) => b.value - a.value)
    .slice(0, MOST_ACTIVE);
  return Object.fromEntries(live.map((entry) => [entry.fp, entry]));
}

/** The live entries that an audit's prompt has room for. The rest wait their turn. */
export function shownEntries(entries: LedgerEntry[]): Record<'issues' | 'others', LedgerEntry[]> {
  const live = entries.filter((entry) => !isClosed(entry)).sort((a, b) => b.value - a.value);
  const isOpenIssue = ({ issue, state }: LedgerEntry): boolean => !!issue && state === 'open';
  return {
    issues: live.filter(isOpenIssue).slice(0, MOST_SHOWN.issues),
    others: live.filter((entry) => !isOpenIssue(entry)).slice(0, MOST_SHOWN.others),
  };
}

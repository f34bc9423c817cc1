import { count } from '../../rules/text.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import type { TeamView } from '../../schemas/improve/view.js';
import type { ImproveView } from '../../schemas/view.js';
import type { Label } from '../report/words.js';
import { changesOf } from './changes.js';
import { allTeams } from './teams.js';

export interface Unfixed extends LedgerEntry {
  state: Exclude<LedgerEntry['state'], 'merged'>;
  /** Why there is no fix. Lines after the first may be a test's output. */
  cause: string;
}

export const UNFIXED: Record<Unfixed['state'], Label> = {
  open: ['open', 'live'],
  cooldown: ['cooling down', 'warn'],
  expired: ['given up', 'bad'],
};

function causeOf(view: ImproveView, entry: LedgerEntry, team: TeamView | undefined): string {
  const { state, value, attempt_count, failures } = entry;
  const { value_threshold } = view.config;
  const running = view.status === 'in_progress';
  const last = failures.at(-1);
  const failed = attempt_count > 0 ? `${count(attempt_count, 'attempt')} failed. ` : '';

  if (team?.end === null && running) return 'A team is working on it.';
  if (state === 'open') {
    if (team?.end === 'unfinished' || team?.end === 'cancelled')
      return `Its team did not finish. ${team.reason}`.trim();
    if (value < value_threshold)
      return `Its value of ${value} is below the threshold of ${value_threshold}.`;
  }
  if (state === 'open' && entry.passed_over && !last)
    return `The audit gave it no usable charter in ${count(entry.passed_over, 'iteration')}, and it stays open.`;
  if (last) return `${failed}${last}`;
  if (failed) return failed.trim();
  if (state === 'expired') return 'An earlier run gave it up, and kept no reason.';
  return running ? 'No team has started on it yet.' : 'The run ended before a team took it on.';
}

/** What the audits found that has no change and no verdict, the most valuable first. */
export function unfixedIn(view: ImproveView): Unfixed[] {
  const dealtWith = new Set([...changesOf(view), ...view.verdicts].map(({ fp }) => fp));
  const latestTeams = new Map(allTeams(view).map(({ team }) => [team.fp, team]));
  return Object.values(view.ledger)
    .flatMap(({ state, ...rest }) =>
      state === 'merged' || dealtWith.has(rest.fp) ? [] : { ...rest, state },
    )
    .map((entry) => ({ ...entry, cause: causeOf(view, entry, latestTeams.get(entry.fp)) }))
    .sort((a, b) => b.value - a.value || (a.fp < b.fp ? -1 : 1));
}

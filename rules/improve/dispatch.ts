import type { Audit, Charter } from '../../schemas/improve/answers.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { Deferral } from '../../schemas/improve/events.js';
import type { Ledger, LedgerEntry } from '../../schemas/improve/ledger.js';
import type { Proof } from '../../schemas/verdict.js';
import { teamName } from '../names.js';
import { dismissalsIn } from './audits.js';
import {
  deservesTeam,
  fingerprint,
  markDismissed,
  markFailed,
  markPassedOver,
  shownEntries,
} from './ledger.js';
import { commonFile, contestedFile, touches } from './overlap.js';

interface Policy
  extends Pick<ImproveConfig, 'value_threshold' | 'max_teams_per_iteration' | 'bench_command'> {
  /** Those that the repo can give, if that is known. */
  proofs?: Proof[];
}

export interface ChosenCharter {
  team: string;
  entry: LedgerEntry;
  charter: Charter;
  /** The earlier teams that it waits for. */
  after?: string[];
}

export interface Dispatch {
  chosen: ChosenCharter[];
  /** Also those of the chosen that wait for another team. */
  deferred: Deferral[];
  /** The entries that the audit dismissed or passed over, as they are afterwards. */
  changed: LedgerEntry[];
  /** No open entry is worth a team. */
  dry: boolean;
}

function entryFor(charter: Charter, audit: Audit, ledger: Ledger): LedgerEntry | undefined {
  const { opportunity_fp: fp, opportunity_index: index } = charter;
  if (fp && Object.hasOwn(ledger, fp)) return ledger[fp];
  const opportunity = index === undefined ? undefined : audit.opportunities[index];
  return opportunity && ledger[fingerprint(opportunity)];
}

function whyUnfit({ proof = 'fix' }: Charter, entry: LedgerEntry, policy: Policy): string | null {
  if (entry.state === 'cooldown') {
    return `its opportunity cools down until iteration ${entry.cooldown_until}`;
  }
  if (entry.state !== 'open') return `its opportunity is already ${entry.state}`;
  if (entry.value < policy.value_threshold) {
    return `its value ${entry.value} is below the threshold ${policy.value_threshold}`;
  }
  if (proof === 'perf' && !policy.bench_command) {
    return 'a perf proof needs a bench_command, and the run has none';
  }
  if (policy.proofs?.includes(proof) === false) {
    return `this repo's test runner cannot give a ${proof} proof`;
  }
  return null;
}

/** Goes through the charters in the audit's order, those for issues first. `whyWait` defers a usable one. */
function choose(
  audit: Audit,
  ledger: Ledger,
  policy: Policy,
  whyWait: (choice: ChosenCharter, earlier: ChosenCharter) => string | null,
): Pick<Dispatch, 'chosen' | 'deferred'> & { usable: Set<string> } {
  const chosen: ChosenCharter[] = [];
  const deferred: Deferral[] = [];
  const usable = new Set<string>();
  const names: string[] = [];
  const most = policy.max_teams_per_iteration;
  const isIssue = (charter: Charter): number => (entryFor(charter, audit, ledger)?.issue ? 1 : 0);

  for (const charter of [...audit.charters].sort((a, b) => isIssue(b) - isIssue(a))) {
    const team = teamName(charter.id, names);
    names.push(team);

    const entry = entryFor(charter, audit, ledger);
    if (!entry) {
      deferred.push({ id: team, reason: 'it names no opportunity of the audit or the ledger' });
      continue;
    }
    const unfit = whyUnfit(charter, entry, policy);
    if (unfit === null) usable.add(entry.fp);

    const choice = { team, entry, charter };
    const reason =
      unfit ??
      chosen.map((earlier) => whyWait(choice, earlier)).find(Boolean) ??
      (chosen.length >= most ? `it exceeds the limit of ${most} teams an iteration` : null);
    if (reason === null) chosen.push(choice);
    else deferred.push({ id: team, reason });
  }
  return { chosen, deferred, usable };
}

/** Picks the charters that get a team. The ledger already holds the audit's opportunities. */
export function dispatch(audit: Audit, ledger: Ledger, policy: Policy): Dispatch {
  const { chosen, deferred, usable } = choose(audit, ledger, policy, (choice, earlier) =>
    choice.entry === earlier.entry && commonFile(choice.charter, earlier.charter)
      ? `its opportunity already has the team ${earlier.team}`
      : null,
  );
  for (const [index, choice] of chosen.entries()) {
    const rivals = chosen.slice(0, index).flatMap(({ team, charter }) => {
      const file = contestedFile(choice.charter, charter);
      return file === undefined ? [] : [{ team, file }];
    });
    const last = rivals.at(-1);
    if (!last) continue;
    choice.after = rivals.map(({ team }) => team);
    const reason = `it starts after ${last.team}, which also changes ${last.file}`;
    deferred.push({ id: choice.team, reason });
  }

  const reasons = new Map(dismissalsIn(audit).map(({ fp, why }) => [fp, why]));
  const isDismissed = ({ fp }: LedgerEntry): boolean => reasons.has(fp) && !usable.has(fp);
  const entries = Object.values(ledger);
  const dismissed = entries
    .filter((entry) => isDismissed(entry))
    .map((entry) => markDismissed(entry, reasons.get(entry.fp) ?? ''));

  const worthy = entries.filter(
    (entry) => deservesTeam(entry, policy.value_threshold) && !isDismissed(entry),
  );
  const shown = Object.values(shownEntries(entries)).flat();
  const couldHaveHadTeam = (entry: LedgerEntry): boolean =>
    chosen.length < policy.max_teams_per_iteration &&
    !usable.has(entry.fp) &&
    shown.includes(entry) &&
    !chosen.some(({ charter }) => touches(charter, entry.scope));
  const passedOver = worthy.filter(couldHaveHadTeam).map(markPassedOver);
  return { chosen, deferred, changed: [...dismissed, ...passedOver], dry: worthy.length === 0 };
}

/** The rule of an iteration that an earlier release began, which must replay as it ran. */
export function dispatchAsV1(
  audit: Audit,
  ledger: Ledger,
  config: ImproveConfig,
  iteration: number,
): Dispatch {
  const { chosen, deferred, usable } = choose(audit, ledger, config, (choice, earlier) => {
    const file = commonFile(choice.charter, earlier.charter);
    return file === undefined ? null : `it overlaps with ${earlier.team} in ${file}`;
  });
  const worthy = Object.values(ledger).filter((each) => deservesTeam(each, config.value_threshold));
  const reason = 'The audit gave it no usable charter, though a team was free.';
  const changed = worthy
    .filter(({ fp }) => chosen.length < config.max_teams_per_iteration && !usable.has(fp))
    .map((entry) => markFailed(entry, reason, iteration, config));
  return { chosen, deferred, changed, dry: worthy.length === 0 };
}

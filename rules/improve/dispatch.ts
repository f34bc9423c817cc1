import type { Audit, Charter } from '../../schemas/improve/answers.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { Deferral } from '../../schemas/improve/events.js';
import type { Ledger, LedgerEntry } from '../../schemas/improve/ledger.js';
import { teamName } from '../names.js';
import { deservesTeam, fingerprint } from './ledger.js';

type Policy = Pick<ImproveConfig, 'value_threshold' | 'max_teams_per_iteration' | 'bench_command'>;

export interface ChosenCharter {
  team: string;
  entry: LedgerEntry;
  charter: Charter;
}

interface Dispatch {
  chosen: ChosenCharter[];
  deferred: Deferral[];
  /** Worth a team, and left without a charter while one was free. */
  neglected: LedgerEntry[];
  dry: boolean;
}

/** The fingerprints that an audit mentions. */
export function mentionedFingerprints(audit: Audit): string[] {
  const named = audit.charters.flatMap((charter) => charter.opportunity_fp || []);
  return [...new Set([...audit.opportunities.map(fingerprint), ...named])];
}

function entryFor(charter: Charter, audit: Audit, ledger: Ledger): LedgerEntry | undefined {
  const { opportunity_fp: fp, opportunity_index: index } = charter;
  if (fp && Object.hasOwn(ledger, fp)) return ledger[fp];
  const opportunity = index === undefined ? undefined : audit.opportunities[index];
  return opportunity && ledger[fingerprint(opportunity)];
}

function whyUnfit(charter: Charter, entry: LedgerEntry, policy: Policy): string | null {
  if (entry.state === 'cooldown') {
    return `its opportunity cools down until iteration ${entry.cooldown_until}`;
  }
  if (entry.state !== 'open') return `its opportunity is already ${entry.state}`;
  if (entry.value < policy.value_threshold) {
    return `its value ${entry.value} is below the threshold ${policy.value_threshold}`;
  }
  if (charter.proof === 'perf' && !policy.bench_command) {
    return 'a perf proof needs a bench_command, and the run has none';
  }
  return null;
}

function segments(path: string): string[] {
  return path.split('/').filter((part) => part !== '' && part !== '.');
}

/** True for the same file, or for a folder and what lies in it. */
function overlap(a: string, b: string): boolean {
  const other = segments(b);
  return segments(a).every((part, index) => index >= other.length || other[index] === part);
}

function whyNoTeam(charter: Charter, chosen: ChosenCharter[], policy: Policy): string | null {
  for (const other of chosen) {
    const theirs = other.charter.impact_manifest.intended_files;
    const shared = charter.impact_manifest.intended_files.find((file) =>
      theirs.some((their) => overlap(file, their)),
    );
    if (shared !== undefined) return `it overlaps with ${other.team} in ${shared}`;
  }
  const most = policy.max_teams_per_iteration;
  return chosen.length >= most ? `it exceeds the limit of ${most} teams an iteration` : null;
}

/** Picks the charters that get a team, in the audit's order. The ledger already holds the audit's opportunities. */
export function dispatch(audit: Audit, ledger: Ledger, policy: Policy): Dispatch {
  const chosen: ChosenCharter[] = [];
  const deferred: Deferral[] = [];
  const chartered = new Set<string>();
  const names: string[] = [];

  for (const charter of audit.charters) {
    const team = teamName(charter.id, names);
    names.push(team);

    const entry = entryFor(charter, audit, ledger);
    if (!entry) {
      deferred.push({ id: team, reason: 'it names no opportunity of the audit or the ledger' });
      continue;
    }
    const unfit = whyUnfit(charter, entry, policy);
    if (unfit === null) chartered.add(entry.fp);

    const reason = unfit ?? whyNoTeam(charter, chosen, policy);
    if (reason === null) chosen.push({ team, entry, charter });
    else deferred.push({ id: team, reason });
  }

  const worthy = Object.values(ledger).filter((entry) =>
    deservesTeam(entry, policy.value_threshold),
  );
  const teamWasFree = chosen.length < policy.max_teams_per_iteration;
  const neglected = teamWasFree ? worthy.filter((entry) => !chartered.has(entry.fp)) : [];
  return { chosen, deferred, neglected, dry: worthy.length === 0 };
}

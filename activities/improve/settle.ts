import { isDeepStrictEqual } from 'node:util';
import { settledAs } from '../../rules/improve/changes.js';
import { verdictOn } from '../../rules/improve/verdicts.js';
import { teamName } from '../../rules/names.js';
import { count, shellWord } from '../../rules/text.js';
import type { ChangeOutcome, EarlierChange, EarlierWork } from '../../schemas/improve/change.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import { inheritAuditRecord } from '../../state/improve/audit-record.js';
import { readWorkSoFar, type UnsettledChange } from '../../state/improve/earlier-work.js';
import { lastRunOf } from '../../state/improve/last-run.js';
import { readView } from '../../state/journal.js';
import { statePaths } from '../../state/paths.js';
import { store } from '../../system/files.js';
import { importChange } from '../git/copy-change.js';
import { keepRef } from '../git/index.js';
import { commonDirOf } from '../git/target.js';
import type { Scope } from '../process/scope.js';
import { changesInHead } from './in-head.js';

const OUTCOMES: Record<ChangeOutcome, string> = {
  in_head: 'in HEAD',
  taken: 'taken, but not in HEAD yet',
  declined: 'declined',
  pending: 'pending, to be carried over',
  lost: 'not found, and left as merged',
  reopened: 'reopened',
};

/** The settings that say what the user wants of a repo, and that a run does not inherit. */
const REPO_SETTINGS = [
  ...['brief', 'focus_areas', 'issue_label', 'forbidden_paths', 'copy_files', 'commit_author'],
  ...['test_command', 'setup_command', 'check_command', 'bench_command', 'suites', 'skip_suites'],
] as const;

/** Decides what has become of each change of the runs up to `from`, and copies the pending ones into the clone. */
async function settle(
  run: RunInfo,
  from: string,
  scope: Scope,
): Promise<{ work: EarlierWork; outcomes: ChangeOutcome[] }> {
  const project = projectOf(run);
  const { runs, verdicts, changes } = await readWorkSoFar(from);
  const unsettled = changes.filter((change) => change.outcome === 'pending');

  const targetGitDir = await commonDirOf(project);
  const imported = new Map<string, UnsettledChange>();
  for (const change of unsettled) {
    const gitDirs = [statePaths(change.stateDir).clone, targetGitDir];
    const copy = await importChange(
      project,
      gitDirs,
      { ...change.landing, anchor: run.base },
      scope,
    );
    if (copy) imported.set(change.key, { ...change, landing: { ...change.landing, ...copy } });
  }
  const inHead = await changesInHead(project, [...imported.values()], run.base, scope);

  const ids: string[] = [];
  const settled = changes.map((change): EarlierChange => {
    const { id, key, run_id, fp } = change;
    if (change.outcome === 'in_head' || inHead.has(key)) return settledAs(change, 'in_head');
    const decided = verdictOn(key, verdicts);
    if (decided) return settledAs(change, decided.verdict);
    if (change.outcome !== 'pending') return change;

    // A one-off run may have made it again.
    const isRedone = unsettled.some(
      (other) => other.fp === fp && other.run_id > run_id && !verdictOn(other.key, verdicts),
    );
    if (isRedone) return settledAs(change, 'reopened');

    const copy = imported.get(key);
    if (!copy) return settledAs(change, 'lost');
    const { stateDir: _, since: __, ...pending } = copy;
    ids.push(teamName(id, ids));
    return { ...pending, id: ids.at(-1) ?? id };
  });
  const outcomes = settled
    .filter((_, at) => changes[at]?.outcome === 'pending')
    .map(({ outcome }) => outcome);
  return { work: { from, runs, changes: settled, verdicts }, outcomes };
}

function describe(from: string, outcomes: ChangeOutcome[]): string {
  const parts = Object.entries(OUTCOMES).flatMap(([outcome, words]) => {
    const number = outcomes.filter((each) => each === outcome).length;
    return number > 0 ? `${number} ${words}` : [];
  });
  const changes = parts.length > 0 ? ` Its changes: ${parts.join('; ')}.` : '';
  return `The run continues from ${from}.${changes}`;
}

async function droppedSettings(from: string, config: ImproveConfig): Promise<string[]> {
  const before: Record<string, unknown> = { ...(await readView(from))?.config };
  const now: Record<string, unknown> = config;
  const isUnset = (value: unknown): boolean => !value || isDeepStrictEqual(value, []);
  const dropped = REPO_SETTINGS.filter((key) => !isUnset(before[key]) && isUnset(now[key]));
  if (dropped.length === 0) return [];
  return [
    `The earlier run set ${dropped.join(', ')}, and this one does not. Settings in cih.yaml hold for every run; see cih init.`,
  ];
}

/** Stores what the run takes over from the one that it continues, and says how many changes it has to carry. */
export async function settleEarlier(
  { run, from }: { run: RunInfo; from: string },
  scope: Scope,
): Promise<{ pending: number; notes: string[] }> {
  const project = projectOf(run);
  const { work, outcomes } = await settle(run, from, scope);
  const pending = work.changes.filter((change) => change.outcome === 'pending');
  for (const { key, landing } of pending) await keepRef(project, `earlier/${key}`, landing.commit);
  await store(statePaths(project.stateDir).earlier, work);
  await inheritAuditRecord(project.stateDir, from);
  return {
    pending: pending.length,
    notes: [describe(from, outcomes), ...(await droppedSettings(from, run.config))],
  };
}

/** For a run that continues from none: says so if the last run's changes still wait for review. */
export async function waitingChanges(run: RunInfo, scope: Scope): Promise<string[]> {
  const from = await lastRunOf(run.config.target_repo, run.config.state_dir);
  if (from === null) return [];
  const waiting = (await settle(run, from, scope)).outcomes.filter((each) => each === 'pending');
  if (waiting.length === 0) return [];
  return [
    `The last run has ${count(waiting.length, 'change')} waiting for review, which this run may make again. ` +
      `See cih review --state-dir ${shellWord(from)}; with --continuous, a run carries such changes over.`,
  ];
}

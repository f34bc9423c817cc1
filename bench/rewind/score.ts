import type { JournalEvent } from '../../schemas/events.js';
import type { Fix } from './series.js';

export interface Change {
  commit: string;
  subject: string;
}

export interface FixScore {
  fix: string;
  passed: number;
  tests: number;
  /** The landed change since which all of the fix's tests pass. */
  fixed_by: Change | null;
}

export interface Score {
  bugs: number;
  bugs_found: number;
  changes_landed: number;
  other_changes: Change[];
  calls: number;
  calls_per_change: number | null;
  fixes: FixScore[];
}

/** How many of a fix's tests pass on a commit of the run. */
export type CountPassed = (fix: Fix, commit: string) => number;

/** Reads only what the released version's events have too. */
export function readRun(events: JournalEvent[]) {
  const start = events.find((event) => event.type === 'run_started');
  if (!start || !('target_repo' in start.config)) throw new Error('this is not a run on a repo');
  const last = events.filter(({ type }) => type === 'run_started' || type === 'run_finished');
  if (last.at(-1)?.type !== 'run_finished') throw new Error('the run has not ended; stop it first');
  const count = (tag: JournalEvent['type']): number =>
    events.filter(({ type }) => type === tag).length;
  const { base, branch, config } = start;
  const [calls, landed] = [count('call_finished'), count('landed')];
  return { repo: config.target_repo, base, branch, calls, landed };
}

function scoreFix(fix: Fix, changes: Change[], countPassed: CountPassed): FixScore {
  const tests = fix.tests.length;
  const [head, ...earlier] = [...changes].reverse();
  const passed = head ? countPassed(fix, head.commit) : 0;
  let fixedBy = head && passed === tests ? head : null;
  for (const change of earlier) {
    if (!fixedBy || countPassed(fix, change.commit) < tests) break;
    fixedBy = change;
  }
  return { fix: fix.commit, passed, tests, fixed_by: fixedBy };
}

/** `changes` are the commits of the run's branch, oldest first. */
export function score(
  series: Fix[],
  changes: Change[],
  calls: number,
  countPassed: CountPassed,
): Score {
  const fixes = series.map((fix) => scoreFix(fix, changes, countPassed));
  const fixers = fixes.flatMap(({ fixed_by }) => fixed_by ?? []);
  return {
    bugs: series.length,
    bugs_found: fixers.length,
    changes_landed: changes.length,
    other_changes: changes.filter((change) => !fixers.includes(change)),
    calls,
    calls_per_change: changes.length > 0 ? calls / changes.length : null,
    fixes,
  };
}

export function scoreTable(score: Score): string {
  const named = ({ commit, subject }: Change): string => `${commit.slice(0, 10)} ${subject}`;
  const fixRow = ({ fix, passed, tests, fixed_by }: FixScore): string =>
    `| ${fix} | ${passed} of ${tests} | ${fixed_by ? named(fixed_by) : ''} |`;
  return [
    '| fix | tests that pass | since |',
    '|---|---|---|',
    ...score.fixes.map(fixRow),
    ...score.other_changes.map((change) => `| other | | ${named(change)} |`),
    '',
    '| bugs found | other changes landed | agent calls | calls for each landed change |',
    '|---|---|---|---|',
    `| ${score.bugs_found} of ${score.bugs} | ${score.other_changes.length} | ${score.calls} | ${score.calls_per_change?.toFixed(1) ?? ''} |`,
  ].join('\n');
}

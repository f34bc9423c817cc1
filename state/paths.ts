import { join } from 'node:path';
import { CLONE_FOLDER } from '../rules/names.js';

/** The file name of the Temporal server's database. */
export const DATABASE = 'history.db';

/** Where everything lies in a state folder. */
export function statePaths(stateDir: string) {
  const at = (...parts: string[]): string => join(stateDir, ...parts);
  return {
    run: at('run.json'),
    ledger: at('ledger.json'),
    progress: at('progress.md'),
    report: at('report.html'),
    events: at('events.jsonl'),
    gitLog: at('git.log'),
    iterations: at('iterations'),
    blobs: at('blobs'),
    calls: at('calls'),
    /** The user's verdicts. Nothing rebuilds this file, or the next. */
    verdicts: at('review', 'verdicts'),
    /** The `EarlierWork` of a run that continues from another. */
    earlier: at('review', 'earlier'),
    /** The conversations of agents that can resume one. */
    sessions: at('sessions'),
    /** The main job's whole ledger. */
    shelf: at('shelf'),
    /** Its `AuditRecord`. */
    audited: at('audited'),
    /** The `TrackerIssue`s that it was given. */
    issues: at('issues'),
    /** The optimize job's frozen problem and its evaluations. */
    lab: at('lab'),
    clone: at(CLONE_FOLDER),
    worktrees: at('worktrees'),
    cache: at('cache'),
    /** The dependencies that changes added, which the user has not installed. */
    packages: at('packages'),
    /** A line on how far the gate or the evaluator has got, under the name that it was called with. */
    progressLine: (name: string) => at('cache', 'progress', name),
    locks: at('locks'),
    temporal: at('temporal'),
    identity: at('temporal', 'identity'),
    key: at('temporal', 'key'),
    history: at('temporal', DATABASE),
    /** A finished run's `FinalState`. */
    carry: at('temporal', 'carry'),
    shown: at('temporal', 'shown'),
    stopping: at('temporal', 'stopping'),
    stall: at('temporal', 'stall'),
    keptOrders: at('temporal', 'kept-orders'),
    longSettings: at('temporal', 'long-settings'),
    owner: at('locks', 'owner'),
    server: at('locks', 'server'),
    stopCommand: at('locks', 'stop'),
    log: at('cih.log'),
  };
}

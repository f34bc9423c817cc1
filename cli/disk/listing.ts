import { basename } from 'node:path';
import { oneLine } from '../../system/text.js';
import { treeSize } from '../../system/tree-size.js';
import type { Kept } from './keep.js';
import type { RunFolder } from './run-folders.js';

/** A run as `cih runs --json` and `cih clean --json` print it. */
export interface ListedRun {
  run_id: string;
  job: string | null;
  target_repo: string | null;
  state_dir: string;
  status: 'in_progress' | 'done' | 'failed' | 'not_started' | 'damaged';
  stopped_reason: string | null;
  started_at: string | null;
  finished_at: string | null;
  size_bytes: number;
  kept: Kept | null;
}

export function listed(run: RunFolder, kept: Kept | null): ListedRun {
  const view = 'view' in run ? run.view : null;
  const { target_repo } = run.settings;
  return {
    run_id: view?.run_id ?? basename(run.stateDir),
    job: view?.job ?? null,
    target_repo: typeof target_repo === 'string' ? target_repo : null,
    state_dir: run.stateDir,
    status: 'view' in run ? run.view.status : run.kind,
    stopped_reason: view?.stopped_reason ?? null,
    started_at: view?.started_at ?? null,
    finished_at: view?.finished_at ?? null,
    size_bytes: treeSize(run.stateDir),
    kept,
  };
}

export function totalBytes(runs: ListedRun[]): number {
  return runs.reduce((sum, run) => sum + run.size_bytes, 0);
}

export function sizeText(bytes: number): string {
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

function runLines({ run_id, job, status, stopped_reason, size_bytes, kept }: ListedRun): string[] {
  const columns = [
    oneLine(run_id),
    (job ?? '-').padEnd(8),
    (stopped_reason ?? status).padEnd(16),
    sizeText(size_bytes).padStart(8),
  ];
  return [`  ${columns.join('  ')}`, ...(kept ? [`    kept: ${oneLine(kept.detail, 1000)}`] : [])];
}

/** The runs under a heading for each repo. */
export function listingLines(runs: ListedRun[]): string[] {
  const headingOf = (run: ListedRun): string => oneLine(run.target_repo ?? run.state_dir, 1000);
  return [...new Set(runs.map(headingOf))].flatMap((heading) => [
    heading,
    ...runs.filter((run) => headingOf(run) === heading).flatMap(runLines),
  ]);
}

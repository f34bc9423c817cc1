import { existsSync } from 'node:fs';
import { readRunJson, readStateFile } from '../config/user-file.js';
import { jobOf } from '../schemas/job-of.js';
import type { JobConfig } from '../schemas/jobs.js';
import { writeAtomically } from '../system/files.js';
import type { Status } from '../views/status.js';
import { jsonFile } from './canonical/envelope.js';
import { statePaths } from './paths.js';

/** A run whose run.json is written, and that has not begun. */
export interface Scoped {
  /** Null if a person or another tool wrote the file without one. */
  runId: string | null;
  settings: Record<string, unknown>;
}

/** Null if the folder has no run.json, or that of a run that has begun. */
export async function readScoped(stateDir: string): Promise<Scoped | null> {
  const { run } = statePaths(stateDir);
  if (!existsSync(run)) return null;
  const { status = 'scoped', run_id } = (await readStateFile(run)).header;
  if (String(status).trim().toLowerCase() !== 'scoped') return null;
  return { runId: typeof run_id === 'string' ? run_id : null, settings: await readRunJson(run) };
}

export async function writeScoped(config: JobConfig, runId: string): Promise<void> {
  const now = new Date().toISOString();
  const stamp = { run_id: runId, status: 'scoped', created_at: now, updated_at: now };
  const summary = { iterations_run: 0, stopped_reason: null };
  const [content = ''] = Object.values(jsonFile('', 'run', stamp, { config, summary }));
  await writeAtomically(statePaths(config.state_dir).run, content);
}

export function scopedStatus(config: JobConfig, runId: string | null): Status {
  return {
    run_id: runId ?? '',
    job: jobOf(config),
    status: 'scoped',
    stopped_reason: null,
    stopped_detail: '',
    iterations_run: 0,
    merged: 0,
    branch: null,
    head: null,
    spend_usd: 0,
    budget_usd: config.budget_usd,
    spend_is_estimate: false,
    unpriced_calls: 0,
    waiting_for: null,
    waiting_until: null,
    waiting_detail: null,
    state_dir: config.state_dir,
  };
}

import { existsSync } from 'node:fs';
import { readRunJson, readStateFile } from '../config/user-file.js';
import type { JobConfig } from '../schemas/jobs.js';
import { writeAtomically } from '../system/files.js';
import { engineStatus, type Status } from '../views/status.js';
import { jsonFile } from './canonical/envelope.js';
import { newRun } from './fold/run.js';
import { statePaths } from './paths.js';

/** A run whose run.json is written, and that has not begun. */
interface Scoped {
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
  const unstarted = newRun(runId ?? '', config, '');
  return { ...engineStatus(config.state_dir, unstarted), status: 'scoped' };
}

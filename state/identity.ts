import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import type { JobConfig } from '../schemas/jobs.js';
import type { FinalState } from '../schemas/run-state.js';
import { readStored, store } from '../system/files.js';
import { withStateLock } from './lock.js';
import { statePaths } from './paths.js';
import { readScoped } from './scoped.js';

export interface ClusterLocation {
  address: string;
  namespace: string;
  task_queue: string;
}

/** Which run a state folder holds, and where its history is. Nothing rebuilds this file. */
export interface Identity {
  format: 1;
  run_id: string;
  workflow_id: string;
  /** Null for the embedded server. */
  cluster: ClusterLocation | null;
  /** The config that the run was started with. */
  config: JobConfig;
}

/** Sorts by time. */
export function newRunId(): string {
  const time = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  return `run-${time}-${randomBytes(2).toString('hex')}`;
}

/** A folder in the state home is named for its run already, and a scoped run keeps its id. */
export async function runIdFor(stateDir: string): Promise<string> {
  // A run.json that cannot be read, or was copied from another folder, names no run here.
  const scoped = await readScoped(stateDir).catch(() => null);
  const scopedId = scoped?.settings.state_dir === stateDir ? scoped.runId : null;
  const isRunId = (name: string | null): boolean =>
    /^run-\d{8}-\d{6}-[0-9a-f]{4}$/.test(name ?? '');
  return [basename(stateDir), scopedId].find(isRunId) ?? newRunId();
}

export function repoName(targetRepo: string): string {
  return basename(targetRepo).replace(/[^\w-]+/g, '-');
}

export function readIdentity(stateDir: string): Promise<Identity | null> {
  return readStored<Identity>(statePaths(stateDir).identity);
}

/** The state folder's identity. If it has none, it becomes that of a new run. */
export function claimIdentity(
  config: JobConfig,
  cluster: ClusterLocation | null,
  workflowId?: string,
): Promise<Identity> {
  const file = statePaths(config.state_dir).identity;

  return withStateLock(config.state_dir, 'identity', async () => {
    const existing = await readStored<Identity>(file);
    if (existing) return existing;

    const run_id = await runIdFor(config.state_dir);
    const workflow_id = workflowId ?? `${repoName(config.target_repo)}-${run_id}`;
    const identity: Identity = { format: 1, run_id, workflow_id, cluster, config };
    await store(file, identity);
    return identity;
  });
}

/** Present once the run has finished and been exported. It stays when the run resumes. */
export function readFinalState(stateDir: string): Promise<FinalState | null> {
  return readStored<FinalState>(statePaths(stateDir).carry);
}

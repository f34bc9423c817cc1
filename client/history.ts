import type { Client } from '@temporalio/client';
import { exportHistory } from '../activities/export/export.js';
import type { RunView } from '../schemas/view.js';
import { withHost } from './host.js';
import type { HostOptions } from './options.js';
import { workflowStatus } from './retry.js';
import { requireIdentity } from './runs.js';

/** Calls `read` with a connection to the run's history. No worker starts, so the run does not advance. */
export async function withHistory<T>(
  stateDir: string,
  options: HostOptions,
  read: (client: Client, workflowId: string) => Promise<T>,
): Promise<T> {
  const identity = await requireIdentity(stateDir);
  return withHost(stateDir, identity, options, async (host) => {
    await workflowStatus(host, identity);
    return read(host.client, identity.workflow_id);
  });
}

/** Rebuilds the journal, the state files and the report from history. */
export function rebuild(stateDir: string, options: HostOptions): Promise<RunView> {
  return withHistory(stateDir, options, (client, workflowId) =>
    exportHistory(client, stateDir, workflowId),
  );
}

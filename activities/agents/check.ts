import type { JobConfig } from '../../schemas/job.js';
import { jobFor } from '../jobs.js';
import type { Scope } from '../process/scope.js';
import { checkAndRemember } from './check-groups.js';

/** For a client, before it starts a run of any job. */
export function checkAgentsAhead(
  { settings }: { settings: JobConfig },
  scope: Scope,
): Promise<void> {
  return checkAndRemember(jobFor(settings).agentGroups(settings), settings.sandbox, scope);
}

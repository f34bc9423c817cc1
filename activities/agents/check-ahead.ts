import type { JobConfig } from '../../schemas/jobs.js';
import { jobFor } from '../jobs.js';
import type { Scope } from '../process/scope.js';
import { checkAndRemember } from './check.js';

/** For a client, before it starts a run of any job. */
export function checkAgentsAhead(
  { settings }: { settings: JobConfig },
  scope: Scope,
): Promise<void> {
  return checkAndRemember(jobFor(settings).agentGroups(settings), settings.sandbox, scope);
}

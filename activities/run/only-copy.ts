import type { JobConfig } from '../../schemas/jobs.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { RunView } from '../../schemas/view.js';

/** Says what part of a finished run's result exists only in its state folder, if any. */
export async function onlyCopyIn(
  stateDir: string,
  view: RunView,
  { run, prepared }: { run: RunInfo<JobConfig>; prepared: boolean },
): Promise<string | null> {
  if (!prepared) return null;
  // The table loads every job's code, which `cih runs` needs only for a superseded run.
  const { jobFor } = await import('../jobs.js');
  return jobFor(run.config).onlyCopy({ ...projectOf(run), stateDir }, view);
}

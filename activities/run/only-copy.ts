import type { JobConfig } from '../../schemas/jobs.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { RunView } from '../../schemas/view.js';
import { jobFor } from '../jobs.js';

/** Says what part of a finished run's result exists only in its state folder, if any. */
export async function onlyCopyIn(
  stateDir: string,
  view: RunView,
  { run, prepared }: { run: RunInfo<JobConfig>; prepared: boolean },
): Promise<string | null> {
  return prepared ? jobFor(run.config).onlyCopy({ ...projectOf(run), stateDir }, view) : null;
}

import type { Job, JobConfig } from './jobs.js';
import type { SuiteSettings } from './suite.js';

// Apart from jobs.ts, so that `cih status` can use it without loading any schema.

/** The main job's config has no `job` key. */
export function jobOf(config: JobConfig | Pick<SuiteSettings, 'sandbox'>): Job {
  return 'job' in config ? config.job : 'improve';
}

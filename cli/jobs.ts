import type { Job } from '../schemas/jobs.js';
import type { RunView } from '../schemas/view.js';
import { improve } from './jobs/improve.js';
import type { CliJob } from './jobs/job.js';
import { optimize } from './jobs/optimize.js';
import { ticket } from './jobs/ticket.js';

// `cih status` loads this table, so an entry imports anything heavy only when it is called.
export const JOBS: { [Name in Job]: CliJob<Extract<RunView, { job: Name }>> } = {
  improve,
  optimize,
  ticket,
};

export function cliJob({ job }: RunView): CliJob<RunView> {
  return JOBS[job];
}

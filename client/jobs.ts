import type { Job } from '../schemas/jobs.js';
import type { RunView } from '../schemas/view.js';
import { improve } from './jobs/improve.js';
import type { ClientJob } from './jobs/job.js';
import { optimize } from './jobs/optimize.js';
import { ticket } from './jobs/ticket.js';

const JOBS: { [Name in Job]: ClientJob<Extract<RunView, { job: Name }>> } = {
  improve,
  optimize,
  ticket,
};

/** The name may come from settings that are not validated yet. The main job's have none. */
export function clientJob(name: unknown): ClientJob<RunView> {
  return Object.hasOwn(JOBS, String(name)) ? JOBS[name as Job] : improve;
}

import type { AgentCall } from '../schemas/call.js';
import { jobOf } from '../schemas/job-of.js';
import type { Job } from '../schemas/jobs.js';
import type { RunView } from '../schemas/view.js';
import type { AgentChoice, CalledAgent } from './agents/adapter.js';
import type { Attempts } from './attempt.js';
import { improve } from './improve/index.js';
import type { JobHandlers } from './job.js';
import { optimize } from './optimize/index.js';
import { ticket } from './ticket/index.js';

// `cih runs` loads this table to inspect a finished run, so a job imports Temporal's SDK and other large packages lazily.
// A job's files must not import it: that would be a cycle.

const JOBS = { improve, optimize, ticket } satisfies Record<Job, unknown>;

type AnyConfig = AgentCall['run']['config'];

export function jobFor(config: AnyConfig): JobHandlers<AnyConfig, RunView> {
  return JOBS[jobOf(config)];
}

export function agentOf(call: AgentCall): CalledAgent & AgentChoice {
  const job = jobFor(call.run.config);
  return { ...job.agentOf(call), role: call.role, writesCandidates: job.writesCandidates };
}

type AllOf<Union> = (Union extends unknown ? (member: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

export function jobActivities(
  attempts: Attempts,
): AllOf<ReturnType<(typeof JOBS)[Job]['activities']>> {
  return Object.assign({}, ...Object.values(JOBS).map((job) => job.activities(attempts)));
}

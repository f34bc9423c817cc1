import { initialState } from '../../rules/engine.js';
import type { ConfigInput, SeriesInput } from '../../schemas/config.js';
import type { ImproveState } from '../../schemas/run-state.js';
import { type JobInput, type JobRules, type RunResult, runJob } from '../engine/run-job.js';
import { ImproveExecution } from './execution.js';

const NO_FAILED_AUDITS = { inARow: 0, lastReason: '' };

const RULES: JobRules<ImproveState> = {
  first: (run) => ({
    ...initialState(run, Date.now()),
    phase: { kind: 'finished' },
    ledger: {},
    dryStreak: 0,
    failedAudits: NO_FAILED_AUDITS,
    auditCalls: 0,
    teamsStarted: 0,
  }),
  again: (state) => ({
    ...state,
    // An iteration whose audit failed has done nothing, so it is run again.
    phase: state.failedAudits.inARow > 0 ? { kind: 'audit' } : state.phase,
    failedAudits: NO_FAILED_AUDITS,
  }),
  shift: (state) => new ImproveExecution(state),
};

/** The main job: audit, teams and merge queue, until the ledger is dry. */
export function improve(
  input: JobInput<ConfigInput | SeriesInput, ImproveState>,
): Promise<RunResult> {
  return runJob(RULES, input);
}

import { whyLeftOut } from '../../rules/improve/issues.js';
import { isClosed, reopenCooled } from '../../rules/improve/ledger.js';
import { iterationName } from '../../rules/names.js';
import type { ConfigInput, SeriesInput } from '../../schemas/improve/config.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import type { ImproveState } from '../../schemas/improve/state.js';
import { activity, suiteSeconds } from '../engine/activity.js';
import { pausingInSetUp } from '../engine/pause-on-fault.js';
import { type JobInput, type RunResult, runJob } from '../engine/run-job.js';
import { auditAndDispatch, countAreas } from './audit.js';
import { carryPending, dropDeclined, takeOver } from './earlier-runs.js';
import { ImproveExecution } from './execution.js';
import { runTeams } from './run-teams.js';

/** The main job: each iteration audits the repo, runs teams and lands their changes. */
export function improve(
  input: JobInput<ConfigInput | SeriesInput, ImproveState>,
): Promise<RunResult> {
  return runJob(ImproveExecution, { prepare, iterate }, input);
}

/** Clones the target and checks that its suite and the agents can run, before any agent is paid. */
async function prepare(execution: ImproveExecution): Promise<void> {
  const { state, scheduler } = execution;
  const seconds = suiteSeconds(state.run.config);
  const check = activity('prepareRun', 'clone and run the baseline', seconds);
  const ready = execution.accept(await pausingInSetUp(scheduler, () => check(state.run)));
  state.run = { ...state.run, testCommand: ready.testCommand };

  await takeOver(execution);
  if (ready.issues?.length) await addIssues(execution, ready.issues);
  state.prepared = true;
}

async function addIssues(execution: ImproveExecution, issues: LedgerEntry[]): Promise<void> {
  const { ledger } = execution.state;
  await execution.loadEntries(issues.map(({ fp }) => fp));
  for (const known of issues.flatMap(({ fp }) => ledger[fp] ?? []).filter(isClosed)) {
    execution.recordForRun({ type: 'noted', text: whyLeftOut(known) });
  }
  execution.updateLedger(issues.filter(({ fp }) => !ledger[fp]));
}

async function iterate(execution: ImproveExecution): Promise<void> {
  const { state } = execution;

  if (state.phase.kind === 'carry') return carryPending(execution, state.phase);
  if (state.declined?.length) await dropDeclined(execution);
  if (state.phase.kind === 'finished') {
    state.iteration++;
    state.phase = { kind: 'audit' };
    execution.record({ type: 'iteration_started', head: state.head });
    if (execution.plansAudits && state.hasMoreStored) await execution.refillLedger();
    execution.updateLedger(reopenCooled(Object.values(state.ledger), state.iteration));
  }
  if (state.phase.kind === 'audit') state.phase = await auditAndDispatch(execution);

  const { phase } = state;
  if (phase.kind !== 'teams') return;
  if (phase.unfinished.length > 0) {
    const { head } = state;
    await runTeams(execution, phase);
    await execution.clearAway(iterationName(state.iteration), phase.unfinished.length > 0);
    if (execution.plansAudits && state.head !== head) await countAreas(execution, []);
  }
  if (phase.unfinished.length > 0) return;

  state.phase = { kind: 'finished' };
  state.dryStreak = phase.dry ? state.dryStreak + 1 : 0;
  execution.record({ type: 'iteration_finished', dry: phase.dry });
}

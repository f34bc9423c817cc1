import { CancellationScope } from '@temporalio/workflow';
import { newAssignment } from '../../rules/improve/assignment.js';
import { joinAudits, mentionedFingerprints } from '../../rules/improve/audits.js';
import { demandOf } from '../../rules/improve/demand.js';
import { dispatch, dispatchAsV1 } from '../../rules/improve/dispatch.js';
import { addOpportunities, reopenCooled } from '../../rules/improve/ledger.js';
import { iterationName } from '../../rules/names.js';
import type { Audit } from '../../schemas/improve/answers.js';
import type { AuditFacts } from '../../schemas/improve/job.js';
import type { ImprovePhase, TeamsPhase } from '../../schemas/improve/state.js';
import type { BlobRef } from '../../schemas/parts.js';
import type { Proof } from '../../schemas/verdict.js';
import { activity, suiteSeconds } from '../engine/activity.js';
import { ask, type Caller, callSeconds, NoAnswer, OutOfBudget } from '../engine/ask.js';
import { pausingOnFault } from '../engine/pause-on-fault.js';
import { type ImproveExecution, NO_FAILED_AUDITS } from './execution.js';

/** What the audits of an iteration have answered. */
interface Findings {
  audit: Audit;
  /** The scopes of those that answered. */
  read: BlobRef[];
  proofs?: Proof[];
}

export async function auditAndDispatch(execution: ImproveExecution): Promise<ImprovePhase> {
  const { state } = execution;
  try {
    const findings = execution.plansAudits
      ? await runAudits(execution)
      : { audit: await runAudit(execution, 'audit', {}), read: [] };
    state.failedAudits = NO_FAILED_AUDITS;
    execution.record({ type: 'audited', audit: findings.audit });
    // The audits are paid for, so a stop must not lose them.
    return await CancellationScope.nonCancellable(() => pickCharters(execution, findings));
  } catch (error) {
    if (error instanceof OutOfBudget) {
      state.starved = true;
      return { kind: 'audit' };
    }
    if (!(error instanceof NoAnswer)) throw error;
    state.failedAudits = { inARow: state.failedAudits.inARow + 1, lastReason: error.message };
    execution.record({ type: 'audit_failed', reason: error.message });
    return { kind: 'teams', unfinished: [], dry: false };
  }
}

/** Audits the chosen areas side by side. It fails only if all do; an area whose audit failed stays unread. */
async function runAudits(execution: ImproveExecution): Promise<Findings> {
  const { state, scheduler } = execution;
  const plan = activity('planAudits', 'choose what to audit', suiteSeconds(state.run.config));
  const { scopes, areas, proofs } = await pausingOnFault(scheduler, () =>
    plan({ run: state.run, head: state.head, demand: demandOf(state) }),
  );
  if (areas) execution.record({ type: 'areas_chosen', areas });

  const results = await Promise.allSettled(
    scopes.map(async (scope, index) => {
      const name = index === 0 ? 'audit' : `audit-${index + 1}`;
      return { scope, audit: await runAudit(execution, name, { scope, proofs }) };
    }),
  );
  const answered = results.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
  for (const [index, result] of results.entries()) {
    if (result.status === 'fulfilled') continue;
    if (answered.length === 0) throw result.reason;
    if (!(result.reason instanceof NoAnswer)) continue;
    const text = `The audit of ${areas?.[index]} failed, so it stays unread: ${result.reason.message}`;
    execution.recordForRun({ type: 'noted', text });
  }
  const audits = answered.map(({ audit }) => audit);
  return {
    audit: joinAudits(audits, state.ledger),
    read: answered.map(({ scope }) => scope),
    proofs,
  };
}

async function runAudit(
  { state, scheduler, recorder }: ImproveExecution,
  name: string,
  given: Pick<AuditFacts, 'scope' | 'proofs'>,
): Promise<Audit> {
  const { iteration, head } = state;
  const caller: Caller = {
    get run() {
      return state.run;
    },
    name: `${iterationName(iteration)}/${name}`,
    scope: { iteration, team: null },
    callSeconds: callSeconds(state.run.config),
    scheduler,
    recorder,
    nextCall: () => ++state.auditCalls,
  };
  const facts = {
    ledger: Object.values(state.ledger),
    max_charters: state.run.config.max_teams_per_iteration,
    ...given,
  };
  const workspace = { name, base: head, start: head };

  const { answer } = await scheduler.withCaller(caller.name, () =>
    ask(caller, { role: 'high-planner', workspace, attempt: 1, feedback: [], facts }),
  );
  return answer;
}

async function pickCharters(
  execution: ImproveExecution,
  { audit, read, proofs }: Findings,
): Promise<TeamsPhase> {
  const { state } = execution;
  const { ledger, iteration, head } = state;

  await execution.loadEntries(mentionedFingerprints(audit));
  execution.updateLedger(reopenCooled(Object.values(ledger), iteration));
  execution.updateLedger(addOpportunities(ledger, audit.opportunities));

  const { config } = state.run;
  const { chosen, deferred, changed, dry } = execution.plansAudits
    ? dispatch(audit, ledger, { ...config, proofs })
    : dispatchAsV1(audit, ledger, config, iteration);
  if (deferred.length > 0) execution.record({ type: 'deferred', deferred });
  execution.updateLedger(changed);

  const unfinished = chosen.map((choice) => newAssignment(choice, head, config.planning));
  // Set before the next step, which a stop may end.
  const phase: TeamsPhase = { kind: 'teams', unfinished, dry: false };
  state.phase = phase;
  const areasLeft = execution.plansAudits ? await countAreas(execution, read) : 0;
  phase.dry = dry && areasLeft === 0;
  return phase;
}

/** Records what these audits have read. Returns how many areas within the focus are still unread at the head. */
export async function countAreas(execution: ImproveExecution, read: BlobRef[]): Promise<number> {
  const { run, head } = execution.state;
  if (run.config.audit_scope !== 'areas') return 0;
  const record = activity('recordAudits', 'record the areas that were audited');
  const count = await pausingOnFault(execution.scheduler, () => record({ run, head, read }));
  execution.record({ type: 'areas_counted', count });
  return count.left_in_focus;
}

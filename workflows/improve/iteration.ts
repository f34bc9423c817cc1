import { CancellationScope } from '@temporalio/workflow';
import { assign, callsOwed } from '../../rules/assignment.js';
import { affordableTeams, likelyTeams } from '../../rules/budget.js';
import { dispatch, mentioned } from '../../rules/dispatch.js';
import { teamsLeft } from '../../rules/ending.js';
import { addOpportunities, failed, isClosed, reopenCooled } from '../../rules/ledger.js';
import { iterationName } from '../../rules/names.js';
import type { Audit } from '../../schemas/answers.js';
import type { Assignment, ImprovePhase } from '../../schemas/run-state.js';
import { ask, type Caller, NoAnswer, OutOfBudget } from '../engine/ask.js';
import { runCharter } from './charter.js';
import type { ImproveExecution } from './execution.js';
import { MergeQueue } from './merge-queue.js';

type TeamsPhase = Extract<ImprovePhase, { kind: 'teams' }>;

export async function iterate(execution: ImproveExecution): Promise<void> {
  const { state } = execution;

  if (state.phase.kind === 'finished') {
    state.iteration++;
    state.phase = { kind: 'audit' };
    execution.record({ type: 'iteration_started', head: state.head });
    execution.updateLedger(reopenCooled(Object.values(state.ledger), state.iteration));
  }
  if (state.phase.kind === 'audit') state.phase = await auditAndDispatch(execution);

  const { phase } = state;
  if (phase.kind !== 'teams') return;
  if (phase.unfinished.length > 0) {
    await runTeams(execution, phase);
    await execution.removeWorktrees(iterationName(state.iteration));
  }
  if (phase.unfinished.length > 0) return;

  state.phase = { kind: 'finished' };
  state.dryStreak = phase.dry ? state.dryStreak + 1 : 0;
  execution.record({ type: 'iteration_finished', dry: phase.dry });
}

async function auditAndDispatch(execution: ImproveExecution): Promise<ImprovePhase> {
  const { state } = execution;
  try {
    const audit = await runAudit(execution);
    state.failedAudits = { inARow: 0, lastReason: '' };
    execution.record({ type: 'audited', audit });
    // The audit is paid for, so a stop must not lose it.
    return await CancellationScope.nonCancellable(() => pickCharters(execution, audit));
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

async function runAudit({ state, scheduler, recorder }: ImproveExecution): Promise<Audit> {
  const { iteration, head } = state;
  const caller: Caller = {
    get run() {
      return state.run;
    },
    name: `${iterationName(iteration)}/audit`,
    scope: { iteration, team: null },
    scheduler,
    recorder,
    nextCall: () => ++state.auditCalls,
  };
  const facts = {
    ledger: Object.values(state.ledger),
    max_charters: state.run.config.max_teams_per_iteration,
  };
  const workspace = { name: 'audit', base: head, start: head };

  const { answer } = await scheduler.serving(caller.name, () =>
    ask(caller, { role: 'high-planner', workspace, attempt: 1, feedback: [], facts }),
  );
  return answer;
}

async function pickCharters(execution: ImproveExecution, audit: Audit): Promise<TeamsPhase> {
  const { state } = execution;
  const { ledger, iteration, head } = state;

  await execution.loadEntries(mentioned(audit));
  execution.updateLedger(reopenCooled(Object.values(ledger), iteration));
  execution.updateLedger(addOpportunities(ledger, audit.opportunities));

  const { chosen, deferred, neglected, dry } = dispatch(audit, ledger, state.run.config);
  if (deferred.length > 0) execution.record({ type: 'deferred', deferred });

  const reason = 'The audit gave it no usable charter, though a team was free.';
  execution.updateLedger(
    neglected.map((entry) => failed(entry, reason, iteration, state.run.config)),
  );
  return { kind: 'teams', unfinished: chosen.map((choice) => assign(choice, head)), dry };
}

/** Starts as many teams as the budget should finish, and then more if those left enough. */
async function runTeams(execution: ImproveExecution, phase: TeamsPhase): Promise<void> {
  const { state } = execution;
  const queue = new MergeQueue(execution);
  const halted = (): boolean => CancellationScope.current().consideredCancelled;
  const triedUnder = new Map<Assignment, object>();

  while (!halted()) {
    phase.unfinished = phase.unfinished.filter((work) => !isMoot(execution, work));
    // A team that ran out of money gets another turn only under new limits.
    const eligible = phase.unfinished.filter((work) => triedUnder.get(work) !== state.run.config);
    const wave = nextWave(execution, eligible);
    if (wave.length === 0) break;

    await Promise.all(
      wave.map(async (work) => {
        triedUnder.set(work, state.run.config);
        if ((await runCharter(execution, queue, work)) === 'unfinished') return;
        phase.unfinished = phase.unfinished.filter((other) => other !== work);
      }),
    );
  }

  if (!halted()) state.starved = phase.unfinished.length > 0;
  const reason = halted() ? 'the run stopped first' : 'the budget does not cover another team';
  const waiting = phase.unfinished.filter((work) => work.counts.stints === 0);
  if (waiting.length === 0) return;
  execution.record({
    type: 'deferred',
    deferred: waiting.map(({ team }) => ({ id: team, reason })),
  });
}

/** True for a charter that has not started, and whose opportunity was closed while it waited. */
function isMoot(execution: ImproveExecution, work: Assignment): boolean {
  const entry = execution.state.ledger[work.fp];
  if (work.counts.stints > 0 || !entry || !isClosed(entry)) return false;
  const reason = `its opportunity is already ${entry.state}`;
  execution.record({ type: 'deferred', deferred: [{ id: work.team, reason }] });
  return true;
}

function nextWave({ state, scheduler }: ImproveExecution, eligible: Assignment[]): Assignment[] {
  const begun = eligible.filter((work) => work.counts.stints > 0);
  const teamsFor = scheduler.hasCeiling ? affordableTeams : likelyTeams;
  const affordable = teamsFor(state.run.config, state.spend, begun.flatMap(callsOwed));
  const room = Math.max(0, Math.min(affordable, teamsLeft(state)));

  const fresh = eligible.filter((work) => work.counts.stints === 0).slice(0, room);
  for (const work of fresh) {
    work.base = state.head;
    work.draft = state.head;
  }
  state.teamsStarted += fresh.length;
  return [...begun, ...fresh];
}

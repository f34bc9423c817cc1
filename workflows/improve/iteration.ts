import { CancellationScope } from '@temporalio/workflow';
import { assign, callsOwed } from '../../rules/assignment.js';
import { affordableTeams, likelyTeams } from '../../rules/budget.js';
import { dispatch, mentioned } from '../../rules/dispatch.js';
import { teamsLeft } from '../../rules/ending.js';
import { failed, isClosed, reopenCooled, takeIn } from '../../rules/ledger.js';
import { iterationName } from '../../rules/names.js';
import type { Audit } from '../../schemas/answers.js';
import type { Assignment, Phase } from '../../schemas/run-state.js';
import { ask, type Caller, NoAnswer, OutOfBudget } from '../ask.js';
import { seeThrough } from './charter.js';
import { MergeQueue } from './merge-queue.js';
import type { ImproveShift } from './shift.js';

type TeamsPhase = Extract<Phase, { kind: 'teams' }>;

export async function iterate(shift: ImproveShift): Promise<void> {
  const { state } = shift;

  if (state.phase.kind === 'finished') {
    state.iteration++;
    state.phase = { kind: 'audit' };
    shift.tell({ type: 'iteration_started', head: state.head });
    shift.updateLedger(reopenCooled(Object.values(state.ledger), state.iteration));
  }
  if (state.phase.kind === 'audit') state.phase = await auditAndDispatch(shift);

  const { phase } = state;
  if (phase.kind !== 'teams') return;
  if (phase.unfinished.length > 0) {
    await runTeams(shift, phase);
    await shift.clearAway(iterationName(state.iteration));
  }
  if (phase.unfinished.length > 0) return;

  state.phase = { kind: 'finished' };
  state.dryStreak = phase.dry ? state.dryStreak + 1 : 0;
  shift.tell({ type: 'iteration_finished', dry: phase.dry });
}

async function auditAndDispatch(shift: ImproveShift): Promise<Phase> {
  const { state } = shift;
  try {
    const audit = await runAudit(shift);
    state.failedAudits = { inARow: 0, lastReason: '' };
    shift.tell({ type: 'audited', audit });
    // The audit is paid for, so a stop must not lose it.
    return await CancellationScope.nonCancellable(() => pickCharters(shift, audit));
  } catch (error) {
    if (error instanceof OutOfBudget) {
      state.starved = true;
      return { kind: 'audit' };
    }
    if (!(error instanceof NoAnswer)) throw error;
    state.failedAudits = { inARow: state.failedAudits.inARow + 1, lastReason: error.message };
    shift.tell({ type: 'audit_failed', reason: error.message });
    return { kind: 'teams', unfinished: [], dry: false };
  }
}

async function runAudit({ state, desk, recorder }: ImproveShift): Promise<Audit> {
  const { iteration, head } = state;
  const caller: Caller = {
    get run() {
      return state.run;
    },
    name: `${iterationName(iteration)}/audit`,
    place: { iteration, team: null },
    desk,
    recorder,
    nextCall: () => ++state.auditCalls,
  };
  const facts = {
    ledger: Object.values(state.ledger),
    max_charters: state.run.config.max_teams_per_iteration,
  };
  const workspace = { name: 'audit', base: head, start: head };

  const { answer } = await desk.serving(caller.name, () =>
    ask(caller, { role: 'high-planner', workspace, attempt: 1, feedback: [], facts }),
  );
  return answer;
}

async function pickCharters(shift: ImproveShift, audit: Audit): Promise<TeamsPhase> {
  const { state } = shift;
  const { ledger, iteration, head } = state;

  await shift.recall(mentioned(audit));
  shift.updateLedger(reopenCooled(Object.values(ledger), iteration));
  shift.updateLedger(takeIn(ledger, audit.opportunities));

  const { chosen, deferred, neglected, dry } = dispatch(audit, ledger, state.run.config);
  if (deferred.length > 0) shift.tell({ type: 'deferred', deferred });

  const reason = 'The audit gave it no usable charter, though a team was free.';
  shift.updateLedger(neglected.map((entry) => failed(entry, reason, iteration, state.run.config)));
  return { kind: 'teams', unfinished: chosen.map((choice) => assign(choice, head)), dry };
}

/** Starts as many teams as the budget should finish, and then more if those left enough. */
async function runTeams(shift: ImproveShift, phase: TeamsPhase): Promise<void> {
  const { state } = shift;
  const queue = new MergeQueue(shift);
  const halted = (): boolean => CancellationScope.current().consideredCancelled;
  const triedUnder = new Map<Assignment, object>();

  while (!halted()) {
    phase.unfinished = phase.unfinished.filter((work) => !isMoot(shift, work));
    // A team that ran out of money gets another turn only under new limits.
    const eligible = phase.unfinished.filter((work) => triedUnder.get(work) !== state.run.config);
    const wave = nextWave(shift, eligible);
    if (wave.length === 0) break;

    await Promise.all(
      wave.map(async (work) => {
        triedUnder.set(work, state.run.config);
        if ((await seeThrough(shift, queue, work)) === 'unfinished') return;
        phase.unfinished = phase.unfinished.filter((other) => other !== work);
      }),
    );
  }

  if (!halted()) state.starved = phase.unfinished.length > 0;
  const reason = halted() ? 'the run stopped first' : 'the budget does not cover another team';
  const waiting = phase.unfinished.filter((work) => work.counts.stints === 0);
  if (waiting.length === 0) return;
  shift.tell({ type: 'deferred', deferred: waiting.map(({ team }) => ({ id: team, reason })) });
}

/** True for a charter that has not started, and whose opportunity was closed while it waited. */
function isMoot(shift: ImproveShift, work: Assignment): boolean {
  const entry = shift.state.ledger[work.fp];
  if (work.counts.stints > 0 || !entry || !isClosed(entry)) return false;
  const reason = `its opportunity is already ${entry.state}`;
  shift.tell({ type: 'deferred', deferred: [{ id: work.team, reason }] });
  return true;
}

function nextWave({ state, desk }: ImproveShift, eligible: Assignment[]): Assignment[] {
  const begun = eligible.filter((work) => work.counts.stints > 0);
  const teamsFor = desk.hasCeiling ? affordableTeams : likelyTeams;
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

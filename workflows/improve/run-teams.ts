import { CancellationScope } from '@temporalio/workflow';
import { affordableTeams, likelyTeams } from '../../rules/budget.js';
import { remainingCalls } from '../../rules/improve/assignment.js';
import { roomForChanges, teamsLeft } from '../../rules/improve/ending.js';
import { isClosed } from '../../rules/improve/ledger.js';
import type { Assignment, TeamsPhase } from '../../schemas/improve/state.js';
import type { ImproveExecution } from './execution.js';
import { MergeQueue } from './merge-queue.js';
import { runCharter } from './run-charter.js';

/**
 * Starts as many teams as the budget should cover, and more if money is left when they end.
 * A team that shares source with an earlier one starts when that has ended, on what has landed.
 */
export async function runTeams(execution: ImproveExecution, phase: TeamsPhase): Promise<void> {
  const { state } = execution;
  const queue = new MergeQueue(execution);
  const isStopped = (): boolean => CancellationScope.current().consideredCancelled;
  const triedUnder = new Map<Assignment, object>();
  const running = new Set<Assignment>();

  const startWave = (): Promise<void>[] => {
    phase.unfinished = phase.unfinished.filter(
      (work) => running.has(work) || !deferIfClosed(execution, work),
    );
    // A team that ran out of money is started again only under new limits.
    const eligible = phase.unfinished.filter(
      (work) => !running.has(work) && triedUnder.get(work) !== state.run.config,
    );
    const wave = nextWave(execution, phase, eligible, [...running]);
    for (const work of wave) running.add(work);
    return wave.map(run);
  };

  const run = async (work: Assignment): Promise<void> => {
    triedUnder.set(work, state.run.config);
    const end = await runCharter(execution, queue, work);
    running.delete(work);
    if (end === 'unfinished') return;
    phase.unfinished = phase.unfinished.filter((other) => other !== work);
    const isAwaited = phase.unfinished.some(({ after }) => after?.includes(work.team));
    if (isAwaited && !isStopped()) await Promise.all(startWave());
  };

  while (!isStopped()) {
    const wave = startWave();
    if (wave.length === 0) break;
    await Promise.all(wave);
  }

  if (!isStopped()) state.starved = phase.unfinished.length > 0;
  const limit =
    roomForChanges(state) > 0
      ? 'the budget does not cover another team'
      : 'enough changes wait for review';
  const reason = isStopped() ? 'the run stopped first' : limit;
  const waiting = phase.unfinished.filter((work) => work.counts.stints === 0);
  if (waiting.length === 0) return;
  execution.record({
    type: 'deferred',
    deferred: waiting.map(({ team }) => ({ id: team, reason })),
  });
}

/** Defers a charter whose opportunity was closed before its team started. True if it did. */
function deferIfClosed(execution: ImproveExecution, work: Assignment): boolean {
  const entry = execution.state.ledger[work.fp];
  if (work.counts.stints > 0 || !entry || !isClosed(entry)) return false;
  const reason = `its opportunity is already ${entry.state}`;
  execution.record({ type: 'deferred', deferred: [{ id: work.team, reason }] });
  return true;
}

function nextWave(
  { state, scheduler }: ImproveExecution,
  { unfinished }: TeamsPhase,
  eligible: Assignment[],
  running: Assignment[],
): Assignment[] {
  const started = eligible.filter((work) => work.counts.stints > 0);
  const waiting = eligible.filter((work) => work.counts.stints === 0);
  const teamsFor = scheduler.hasCeiling ? affordableTeams : likelyTeams;
  const active = [...started, ...running];
  const owed = active.flatMap(remainingCalls);
  const allowed = Math.min(teamsLeft(state), roomForChanges(state) - active.length);

  // Each team is priced as the longest up to it, since one with the audit's plan makes fewer calls.
  const isCovered = (_: Assignment, index: number): boolean => {
    const calls = [...new Set(waiting.slice(0, index + 1).flatMap(remainingCalls))];
    return index < Math.min(teamsFor(state.run.config, state.spend, owed, calls), allowed);
  };
  // One that waits for another team keeps its share of the budget from those behind it.
  const isFree = ({ after = [] }: Assignment): boolean =>
    !unfinished.some(({ team }) => after.includes(team));
  const fresh = waiting.filter(isCovered).filter(isFree);
  for (const work of fresh) {
    work.base = state.head;
    work.draft = state.head;
  }
  state.teamsStarted += fresh.length;
  return [...started, ...fresh];
}

import { existsSync } from 'node:fs';
import type { AgentCall, CallResult } from '../../schemas/call.js';
import { isDiskFull } from '../../schemas/errors.js';
import { readDisposable } from '../../system/files.js';
import { FREE, type Reply } from '../agents/adapter.js';
import { callAgent } from '../agents/call.js';
import { callFolder } from '../agents/call-folder.js';
import { withJournal } from '../export/journals.js';
import { isShutdown, type Scope } from '../process/scope.js';

export interface PermittedCall extends AgentCall {
  /** What the permit was given under: the number of orders so far, and the run's deadline. */
  terms: { orders: number; deadline: number | null };
}

const NOT_MADE: CallResult = { kind: 'interrupted', cost: FREE, prompt: null, transcript: null };

function hasBegun({ run, key }: AgentCall): boolean {
  const { started, result } = callFolder(run.config.state_dir, key);
  return existsSync(started) || existsSync(result);
}

/** A call can wait for a worker for days. If its permit is stale by then, the workflow asks again. */
export async function callIfPermitted(call: PermittedCall, scope: Scope): Promise<CallResult> {
  const stateDir = call.run.config.state_dir;
  if (hasBegun(call)) return callAgent(call, scope);

  const { orders, deadline } = call.terms;
  const ordersNow = await withJournal(
    stateDir,
    async (journal) => journal.view()?.steering.length ?? 0,
  );
  const stale = ordersNow > orders || (deadline !== null && Date.now() > deadline);
  return stale ? NOT_MADE : callAgent(call, scope);
}

/** Gives the result of a call whose activity was cancelled or failed. Its answer and edits are kept. */
export async function abandonCall(call: AgentCall, scope: Scope): Promise<CallResult> {
  if (!hasBegun(call)) return NOT_MADE;
  try {
    return await callAgent(call, { ...scope, signal: AbortSignal.abort() });
  } catch (error) {
    if (isDiskFull(error) || isShutdown(scope.signal)) throw error;
    // The edits cannot be committed, as in a damaged clone. The budget must still learn the cost.
    const { reply, started } = callFolder(call.run.config.state_dir, call.key);
    const cost = (await readDisposable<Reply>(reply))?.cost ?? { kind: 'lost' };
    return { ...NOT_MADE, cost, prompt: await readDisposable<string>(started) };
  }
}

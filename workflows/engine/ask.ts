import { CancellationScope, CancelledFailure, patched, sleep } from '@temporalio/workflow';
import { charge } from '../../rules/budget.js';
import { clip } from '../../rules/text.js';
import type { Answer, Role } from '../../schemas/answers.js';
import type { AgentCall, CallResult, RoleFacts, Workspace } from '../../schemas/call.js';
import { isOptimize } from '../../schemas/project.js';
import { activity, rootMessage } from './activity.js';
import { faultIn } from './pause-on-fault.js';
import { type EventScope, type Recorder, WHOLE_RUN } from './recorder.js';
import type { CallScheduler, Permit } from './scheduler.js';

const SECOND_CHANCES = 2;

/** Seconds before each new try. A vendor's outage gets far more patience than a crash. */
const BACKOFF = { failed: [1, 4, 16], unreachable: [2, 8, 30, 60, 120, 300, 600] };

/** Who asks: the audit, a team, a coder or a ticket. */
export interface Caller {
  run: AgentCall['run'];
  name: string;
  scope: EventScope & { iteration: number };
  scheduler: CallScheduler;
  recorder: Recorder;
  /** Counts the caller's tries, so that each has a key of its own. */
  nextCall(): number;
  /** Hears of every try, answered or not. */
  onResult?(result: CallResult): void;
}

export interface Question<R extends Role> {
  role: R;
  workspace: Workspace;
  attempt: number;
  feedback: string[];
  facts: RoleFacts[R];
  /** No second chance after a crash, a hang or a bad answer. */
  oneGo?: boolean;
  free?: boolean;
  /** What its calls are priced under, if not the role. */
  priceKey?: string;
}

export class OutOfBudget extends Error {}

export class NoAnswer extends Error {
  constructor(
    message: string,
    readonly last: CallResult,
  ) {
    super(message);
  }
}

/** Gets a valid answer from an agent, through limits, restarts and passing trouble. */
export async function ask<R extends Role>(
  caller: Caller,
  question: Question<R>,
): Promise<{ answer: Answer<R>; commit: string }> {
  const setbacks = { invalid: 0, failed: 0, unreachable: 0, capped: 0 };
  let current = question;

  for (;;) {
    const result = await tryOnce(caller, current);
    switch (result.kind) {
      case 'answered':
        return result;
      case 'invalid': {
        const problem = `Your last answer was not valid: ${result.detail}`;
        if (question.oneGo || ++setbacks.invalid > SECOND_CHANCES) {
          throw new NoAnswer(`the ${question.role} gave no valid answer: ${result.detail}`, result);
        }
        const workspace = { ...question.workspace, start: result.commit };
        current = { ...question, workspace, feedback: [...question.feedback, problem] };
        break;
      }
      case 'failed':
      case 'unreachable': {
        if (question.oneGo && result.kind === 'failed') throw new NoAnswer(result.detail, result);
        const seconds = BACKOFF[result.kind][setbacks[result.kind]++];
        if (!seconds)
          throw new NoAnswer(`the ${question.role} keeps failing: ${result.detail}`, result);
        await sleep(seconds * 1000, { summary: `before the ${question.role} is tried again` });
        break;
      }
      case 'capped':
        // Each cut raises the next reservation, so this many mean that there is no more to give.
        if (++setbacks.capped > SECOND_CHANCES) throw new OutOfBudget();
        break;
      // The desk makes the next try wait.
      case 'blocked':
      case 'limited':
      case 'interrupted':
        break;
    }
  }
}

async function tryOnce<R extends Role>(
  caller: Caller,
  { role, workspace, attempt, feedback, facts, free, priceKey }: Question<R>,
): Promise<CallResult<R>> {
  const { run, scope: place, scheduler, recorder } = caller;
  const key = `${caller.name}/${caller.nextCall()}-${role}`;

  if (CancellationScope.current().consideredCancelled) throw new CancelledFailure('cancelled');
  const permit = await scheduler.admit({ caller: caller.name, key, role, free, priceKey });
  if (!permit) throw new OutOfBudget();
  const { reservedUsd, steering, terms } = permit;

  recorder.add(place, { type: 'call_started', key, role, reserved_usd: reservedUsd });
  const shared = { iteration: place.iteration, attempt, feedback, steering };
  const request = {
    run,
    key,
    role,
    workspace,
    reservedUsd,
    facts: { ...shared, ...(facts as RoleFacts[Role]) },
  };
  const result = (await call(request, terms)) as CallResult<R>;

  const { kind: outcome, cost, prompt, transcript } = result;
  const detail = 'detail' in result ? clip(result.detail, 2000) : '';
  const usd = charge(cost, reservedUsd);
  const limit = result.kind === 'limited' ? { detail, until: result.until } : null;
  const obstacle = result.kind === 'blocked' ? { reason: result.cause, detail } : null;
  await CancellationScope.nonCancellable(() =>
    scheduler.settle({ key, outcome, cost, reservedUsd, limit, obstacle }),
  );

  // Only now, as a command may leave once the journal shows no call running.
  recorder.add(place, {
    type: 'call_finished',
    ...{ key, role, outcome, detail, cost: cost.kind, usd, prompt, transcript },
  });
  for (const text of result.notes ?? []) recorder.add(WHOLE_RUN, { type: 'noted', text });
  caller.onResult?.(result);
  return result;
}

/** Always comes back with a cost, even when the activity was cancelled or broke. */
async function call(request: AgentCall, terms: Permit['terms']): Promise<CallResult> {
  const { config } = request.run;
  try {
    const seconds =
      600 +
      (isOptimize(config)
        ? 2 * config.iteration_timeout_seconds
        : config.agent_timeout + config.test_timeout);
    const summary = `${request.role}, attempt ${request.facts.attempt}`;
    return await activity('callAgent', summary, seconds)({ ...request, terms });
  } catch (error) {
    const abandon = activity('abandonCall', `end the ${request.role} and learn its cost`);
    let left: CallResult;
    try {
      left = await CancellationScope.nonCancellable(() => abandon(request));
    } catch (second) {
      if (!patched('settle-unabandoned')) throw second;
      left = { kind: 'interrupted', cost: { kind: 'lost' }, prompt: null, transcript: null };
    }
    if (left.kind !== 'interrupted' || CancellationScope.current().consideredCancelled) return left;

    const detail = rootMessage(error);
    const cause = faultIn(error);
    return cause
      ? { ...left, kind: 'blocked', cause, detail }
      : { ...left, kind: 'failed', detail };
  }
}

import {
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { PermitRequest } from '../../rules/running-calls.js';
import type { CallReport, CallScheduler, PauseCause, Permit } from './scheduler.js';

// The scheduler runs in the parent workflow. A child workflow reaches it by signals.

type RequestBody =
  { kind: 'admit'; applicant: PermitRequest } | { kind: 'hold'; obstacle: PauseCause };

interface ChildRequest {
  from: string;
  number: number;
  question: RequestBody;
}

// A signal that is not signed arrives without its argument.
const questionSignal = defineSignal<[ChildRequest?]>('question');
const replySignal = defineSignal<[{ number: number; permit: Permit | null }?]>('reply');
const settleSignal = defineSignal<[CallReport?]>('settle');

export function serveChildren(scheduler: CallScheduler, onSettled: () => void): void {
  async function answer({ from, number, question }: ChildRequest): Promise<void> {
    let permit: Permit | null = null;
    if (question.kind === 'admit') permit = await scheduler.admit(question.applicant);
    else await scheduler.hold(question.obstacle);
    await getExternalWorkflowHandle(from).signal(replySignal, { number, permit });
  }

  // The child may have ended before the reply is ready.
  setHandler(questionSignal, (request) => void (request && answer(request).catch(() => {})));
  setHandler(settleSignal, (report) => void (report && scheduler.settle(report).then(onSettled)));
}

export function parentScheduler(): CallScheduler {
  const { workflowId, parent } = workflowInfo();
  if (!parent) throw new Error('a team or coder runs only as the child of a run');
  const run = getExternalWorkflowHandle(parent.workflowId, parent.runId);

  const replies = new Map<number, Permit | null>();
  setHandler(replySignal, (reply) => void (reply && replies.set(reply.number, reply.permit)));

  let asked = 0;
  async function ask(question: RequestBody): Promise<Permit | null> {
    const number = ++asked;
    await run.signal(questionSignal, { from: workflowId, number, question });
    await condition(() => replies.has(number));
    return replies.get(number) ?? null;
  }

  return {
    admit: (permitRequest) => ask({ kind: 'admit', applicant: permitRequest }),
    settle: (report) => run.signal(settleSignal, report),
    hold: async (obstacle) => void (await ask({ kind: 'hold', obstacle })),
  };
}

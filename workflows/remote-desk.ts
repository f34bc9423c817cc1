import {
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Applicant } from '../rules/running-calls.js';
import type { CallReport, Desk, Obstacle, Permit } from './desk.js';

// The desk lives in the parent workflow. A team reaches it by signals.

type Question = { kind: 'admit'; applicant: Applicant } | { kind: 'hold'; obstacle: Obstacle };

interface Letter {
  from: string;
  number: number;
  question: Question;
}

// A signal that is not signed arrives without its argument.
const questionSignal = defineSignal<[Letter?]>('question');
const replySignal = defineSignal<[{ number: number; permit: Permit | null }?]>('reply');
const settleSignal = defineSignal<[CallReport?]>('settle');

export function openToTeams(desk: Desk, onSettled: () => void): void {
  async function answer({ from, number, question }: Letter): Promise<void> {
    let permit: Permit | null = null;
    if (question.kind === 'admit') permit = await desk.admit(question.applicant);
    else await desk.hold(question.obstacle);
    await getExternalWorkflowHandle(from).signal(replySignal, { number, permit });
  }

  // The team may be gone by the time that there is an answer.
  setHandler(questionSignal, (letter) => void (letter && answer(letter).catch(() => {})));
  setHandler(settleSignal, (report) => void (report && desk.settle(report).then(onSettled)));
}

export function parentDesk(): Desk {
  const { workflowId, parent } = workflowInfo();
  if (!parent) throw new Error('a team runs only as the child of a run');
  const run = getExternalWorkflowHandle(parent.workflowId, parent.runId);

  const replies = new Map<number, Permit | null>();
  setHandler(replySignal, (reply) => void (reply && replies.set(reply.number, reply.permit)));

  let asked = 0;
  async function ask(question: Question): Promise<Permit | null> {
    const number = ++asked;
    await run.signal(questionSignal, { from: workflowId, number, question });
    await condition(() => replies.has(number));
    return replies.get(number) ?? null;
  }

  return {
    admit: (applicant) => ask({ kind: 'admit', applicant }),
    settle: (report) => run.signal(settleSignal, report),
    hold: async (obstacle) => void (await ask({ kind: 'hold', obstacle })),
  };
}

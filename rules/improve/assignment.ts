import type { Role } from '../../schemas/answers.js';
import type { ExecutionReview } from '../../schemas/improve/answers.js';
import type { Assignment } from '../../schemas/improve/state.js';
import type { Flag } from '../../schemas/verdict.js';
import { clip } from '../text.js';
import type { ChosenCharter } from './dispatch.js';

export function newAssignment({ team, entry, charter }: ChosenCharter, base: string): Assignment {
  return {
    team,
    fp: entry.fp,
    title: entry.title,
    charter,
    base,
    draft: base,
    plan: null,
    planApproved: false,
    change: null,
    proven: null,
    feedback: [],
    counts: { stints: 0, calls: 0, plans: 0, changes: 0, refusals: 0, sendBacks: 0 },
  };
}

export function withFeedback(feedback: string[], text: string): string[] {
  return [...feedback, clip(text, 20_000)].slice(-4);
}

/** The calls that a team still needs if none of its work is refused. */
export function remainingCalls(work: Assignment): Role[] {
  const steps: [Role, boolean][] = [
    ['planner', work.plan !== null],
    ['plan-reviewer', work.planApproved],
    ['executor', work.change !== null || work.proven !== null],
    ['execution-reviewer', work.proven !== null],
  ];
  return steps.filter(([, done]) => !done).map(([role]) => role);
}

/** Why a review does not let the change land, or null if it does. */
export function objectionIn(review: ExecutionReview, flags: Flag[]): string | null {
  if (!review.approved) {
    return `The reviewer rejected the change: ${review.reasons.join('; ') || 'no reason given'}`;
  }
  const open = flags.filter((flag) => !review.accepted_flags?.includes(flag.id));
  if (open.length === 0) return null;
  const list = open.map((flag) => `${flag.id} (${flag.detail})`).join('; ');
  return `The reviewer did not accept these flags of the gate: ${list}`;
}

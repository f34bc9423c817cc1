import type { Role } from '../../schemas/answers.js';
import type { Charter, ExecutionReview, Plan } from '../../schemas/improve/answers.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { Assignment } from '../../schemas/improve/state.js';
import type { Flag } from '../../schemas/verdict.js';
import { clip } from '../text.js';
import type { ChosenCharter } from './dispatch.js';

const LONGEST_RATIONALE = 8000;

/** The charter's own plan, if it has one with at least one task. */
function planIn({ plan }: Charter): Plan | null {
  const { tasks }: { tasks: unknown } = Object(plan);
  const isTask = ({ title, details = '' }: Record<string, unknown>): boolean =>
    typeof title === 'string' && typeof details === 'string';
  return Array.isArray(tasks) && tasks.length > 0 && tasks.map(Object).every(isTask)
    ? { tasks }
    : null;
}

export function newAssignment(
  { team, entry, charter, after }: ChosenCharter,
  base: string,
  planning: ImproveConfig['planning'],
): Assignment {
  const plan = planning === 'when-needed' ? planIn(charter) : null;
  return {
    team,
    fp: entry.fp,
    title: entry.title,
    charter,
    rationale: clip(entry.rationale, LONGEST_RATIONALE),
    issue: entry.issue?.ref,
    after,
    base,
    draft: base,
    plan,
    planApproved: plan !== null,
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

import { CancellationScope, setCurrentDetails } from '@temporalio/workflow';
import { objectionIn, withFeedback } from '../../rules/improve/assignment.js';
import { commitMessage, commitTextOf } from '../../rules/improve/commit-message.js';
import { commitTextIn } from '../../rules/improve/commit-text.js';
import { teamDetails } from '../../rules/improve/web-ui.js';
import { teamPath } from '../../rules/names.js';
import type { RoleFacts } from '../../schemas/call.js';
import type { EventBody } from '../../schemas/events.js';
import type { Plan } from '../../schemas/improve/answers.js';
import type { Assignment, TeamOutcome } from '../../schemas/improve/state.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { DraftChange } from '../../schemas/run-state.js';
import { type Proof, proofIn, type Verdict } from '../../schemas/verdict.js';
import { activity, rootMessage, suiteSeconds } from '../engine/activity.js';
import { ask, type Caller, callSeconds, OutOfBudget } from '../engine/ask.js';
import { withSuite } from '../engine/pause-on-fault.js';
import { Recorder } from '../engine/recorder.js';
import { parentScheduler } from '../engine/scheduler-client.js';
import { setSearchAttributes } from '../engine/web-ui.js';

export interface TeamInput {
  run: RunInfo;
  iteration: number;
  work: Assignment;
}

interface Team extends Caller {
  run: RunInfo;
  work: Assignment;
}

const STAGES = {
  planner: 'plan',
  'plan-reviewer': 'plan-review',
  executor: 'execute',
  'execution-reviewer': 'review',
} as const;
type TeamRole = keyof typeof STAGES;

/** Takes one charter to a proven, reviewed change. Steps that `work` already holds are skipped. */
export async function team({ run, iteration, work }: TeamInput): Promise<TeamOutcome> {
  const self: Team = {
    run,
    work,
    name: teamPath(iteration, work.team),
    scope: { iteration, team: work.team },
    callSeconds: callSeconds(run.config),
    scheduler: parentScheduler(),
    recorder: new Recorder(run.config.state_dir, { eventCount: 0 }),
    nextCall: () => ++work.counts.calls,
  };

  const outcome = await outcomeOf(self);
  showStage(self, outcome.kind, outcome.kind === 'failed' ? outcome.reason : null);
  await self.recorder.flush();
  return outcome;
}

async function outcomeOf(self: Team): Promise<TeamOutcome> {
  const { work } = self;
  try {
    const reason = (await planUntilApproved(self)) ?? (await changeUntilApproved(self));
    return reason === null ? { kind: 'ready', work } : { kind: 'failed', work, reason };
  } catch (error) {
    if (CancellationScope.current().consideredCancelled) return { kind: 'cancelled', work };
    if (error instanceof OutOfBudget) return { kind: 'out_of_budget', work };
    return { kind: 'failed', work, reason: rootMessage(error) };
  }
}

/** Returns why there is no approved plan, or null once there is one. */
async function planUntilApproved(self: Team): Promise<string | null> {
  const { work } = self;

  while (!work.planApproved) {
    work.plan ??= await makePlan(self);
    const facts = { charter: work.charter, plan: work.plan };
    const { answer: review } = await askRole(self, 'plan-reviewer', work.counts.plans, facts);
    record(self, { type: 'plan_reviewed', review });

    if (review.approved) {
      work.planApproved = true;
      work.feedback = [];
    } else if (work.counts.plans > self.run.config.plan_review_retries) {
      return `The plan was never approved: ${review.feedback}`;
    } else {
      const titles = work.plan.tasks.map(({ title }) => title).join('; ');
      const rejection = `The reviewer rejected the plan (${titles}): ${review.feedback}`;
      work.feedback = withFeedback(work.feedback, rejection);
      work.plan = null;
    }
  }
  return null;
}

/** Returns why there is no proven change, or null once there is one. */
async function changeUntilApproved(self: Team): Promise<string | null> {
  const { work, run } = self;
  const plan = work.plan as Plan;

  for (;;) {
    if (!work.change) {
      const { answer, commit } = await execute(self, plan);
      if (answer.gave_up) return `The executor gave up: ${answer.summary}`;
      work.change = { commit, summary: answer.summary };
    }

    const verdict = await gate(self, work.change);
    const objection = verdict.proven
      ? await review(self, plan, work.change, verdict)
      : `The gate refused the change: ${verdict.reason}`;
    work.change = null;
    if (objection === null) return null;

    work.feedback = withFeedback(work.feedback, objection);
    const retriesUsed = ++work.counts.refusals > run.config.exec_review_retries;
    if (retriesUsed || work.counts.changes >= run.config.per_team_attempt_cap) return objection;
  }
}

async function makePlan(self: Team): Promise<Plan> {
  const { charter, counts } = self.work;
  const { answer: plan } = await askRole(self, 'planner', counts.plans + 1, { charter });
  counts.plans++;
  record(self, { type: 'planned', plan });
  return plan;
}

async function execute(self: Team, plan: Plan) {
  const { work } = self;
  const facts = {
    charter: work.charter,
    plan,
    earlier_commit: work.message,
    ...ifNotChartered(work, work.proof),
  };
  const { answer, commit } = await askRole(self, 'executor', work.counts.changes + 1, facts);
  work.counts.changes++;
  work.draft = commit;
  work.message = commitTextIn(answer.commit) ?? work.message;
  work.proof = proofIn(answer.proof) ?? work.proof;
  const message = commitTextOf(work);
  record(self, { type: 'executed', base: work.base, commit, summary: answer.summary, message });
  return { answer, commit };
}

async function gate(self: Team, change: DraftChange): Promise<Verdict> {
  const { run, work } = self;
  const proof = work.proof ?? work.charter.proof ?? 'fix';
  record(self, { type: 'stage_entered', stage: 'gate' });

  const judge = activity('judge', `gate: ${proof} proof`, suiteSeconds(run.config));
  const request = { name: `${self.name}/gate`, base: work.base, head: change.commit, proof };
  const { verdict } = await withSuite(self.scheduler, () =>
    judge({ project: projectOf(run), ...request }),
  );
  record(self, { type: 'judged', verdict });
  return verdict;
}

/** Returns the reviewer's objection, or null if the change may land. */
async function review(
  self: Team,
  plan: Plan,
  change: DraftChange,
  verdict: Verdict,
): Promise<string | null> {
  const { run, work } = self;
  const { flags, evidence } = verdict;
  const texts = { summary: change.summary, commit_message: commitMessage(run, work, verdict) };
  const facts = {
    charter: work.charter,
    plan,
    ...texts,
    flags,
    evidence,
    ...ifNotChartered(work, verdict.proof),
  };
  const { answer } = await askRole(self, 'execution-reviewer', work.counts.changes, facts);

  const objection = objectionIn(answer, flags);
  // A fault in the message alone is fixed by the reviewer, which saves two calls.
  work.message = commitTextIn(answer.corrected_commit) ?? work.message;
  record(self, { type: 'reviewed', review: answer, objection, message: commitTextOf(work) });
  if (objection === null) work.proven = { ...change, verdict, review: answer };
  return objection;
}

function ifNotChartered({ charter }: Assignment, proof: Proof | undefined): { proof?: Proof } {
  return proof && proof !== (charter.proof ?? 'fix') ? { proof } : {};
}

function askRole<R extends TeamRole>(self: Team, role: R, attempt: number, facts: RoleFacts[R]) {
  const { work } = self;
  const { base, draft, feedback, rationale } = work;
  record(self, { type: 'stage_entered', stage: STAGES[role] });
  const workspace = { name: `${self.name}/work`, base, start: draft };
  const onUnfinished = (commit: string): void => {
    if (role === 'executor') work.draft = commit;
  };
  return ask(self, {
    role,
    workspace,
    attempt,
    feedback,
    facts: { ...facts, rationale },
    onUnfinished,
  });
}

function record(self: Team, body: EventBody): void {
  self.recorder.add(self.scope, body);
  if (body.type === 'stage_entered') showStage(self, body.stage);
}

function showStage({ scope, work }: Team, stage: string, outcome: string | null = null): void {
  setSearchAttributes(scope.iteration, stage);
  setCurrentDetails(teamDetails(work, stage, outcome));
}

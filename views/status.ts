import { count } from '../rules/text.js';
import type { StoppedReason, Wait } from '../schemas/events.js';
import type { CandidateView, OptimizeView } from '../schemas/optimize/view.js';
import type { ImproveView, RunView, TeamView } from '../schemas/view.js';
import { dollars } from '../system/text.js';

/** What `cih status --json` prints. */
export interface Status {
  run_id: string;
  job: string;
  status: RunView['status'] | 'scoped';
  stopped_reason: StoppedReason | null;
  stopped_detail: string;
  iterations_run: number;
  merged: number;
  branch: string | null;
  head: string | null;
  spend_usd: number;
  budget_usd: number;
  spend_is_estimate: boolean;
  unpriced_calls: number;
  waiting_for: Wait['reason'] | null;
  waiting_until: string | null;
  waiting_detail: string | null;
  state_dir: string;
  /** In the main job: why the branch does not hold `head`. `cih resume` tries again to write it. */
  branch_behind?: string | null;
  /** In the optimize job. The scores are null until the baseline has one. */
  baseline_score?: number | null;
  champion_score?: number | null;
  promotions?: number;
  candidates?: number;
  /** In the ticket job. `checkpoint` is the hash that an approval names. */
  checkpoint?: string | null;
  findings?: string | null;
  plan?: string | null;
  files?: string[];
  applied?: boolean;
}

export function landedTeams(view: ImproveView): TeamView[] {
  const teams = view.iterations.flatMap((iteration) => iteration.teams);
  const time = (team: TeamView): number => Date.parse(team.landing?.at ?? '');
  return teams.filter((team) => team.landing).sort((a, b) => time(a) - time(b));
}

export function teamsAtWork(view: RunView | null): TeamView[] {
  if (view?.job !== 'improve') return [];
  return view.iterations.at(-1)?.teams.filter(({ end }) => end === null) ?? [];
}

export function distinctCandidates({ candidates }: OptimizeView): CandidateView[] {
  return candidates.filter(({ outcome }) => outcome !== 'repeat');
}

export function promotions({ candidates }: OptimizeView): CandidateView[] {
  return candidates.filter(({ outcome }) => outcome === 'promoted');
}

/** Null if the run has not started, or has ended and its branch was never written. */
export function branchOf(view: ImproveView): string | null {
  return ((view.finished_at === null || view.published) && view.branch) || null;
}

function jobStatus(view: RunView): Partial<Status> {
  switch (view.job) {
    case 'improve':
      return {
        merged: landedTeams(view).length,
        branch: branchOf(view),
        head: view.head || null,
        branch_behind: view.private_reason,
      };
    case 'optimize':
      return {
        baseline_score: view.baseline?.score ?? null,
        champion_score: view.champion?.score ?? null,
        promotions: promotions(view).length,
        candidates: distinctCandidates(view).length,
      };
    case 'ticket':
      return {
        checkpoint: view.wait?.hash ?? null,
        findings: view.research?.findings ?? null,
        plan: view.research?.plan ?? null,
        files: view.proposal?.files ?? [],
        applied: view.applied !== null,
      };
  }
}

export function statusOf(stateDir: string, view: RunView): Status {
  return {
    run_id: view.run_id,
    job: view.job,
    status: view.status,
    stopped_reason: view.stopped_reason,
    stopped_detail: view.stopped_detail,
    iterations_run: view.iterations_run,
    merged: 0,
    branch: null,
    head: null,
    spend_usd: view.spend.usd,
    budget_usd: view.config.budget_usd,
    spend_is_estimate: view.spend.estimated,
    unpriced_calls: view.spend.unpriced_calls,
    waiting_for: view.wait?.reason ?? null,
    waiting_until: view.wait?.until ?? null,
    waiting_detail: view.wait?.detail ?? null,
    state_dir: stateDir,
    ...jobStatus(view),
  };
}

const OBSTACLES: Record<
  Exclude<Wait['reason'], 'paused' | 'usage_limit' | 'disk' | `${string}_approval`>,
  string
> = {
  auth: 'the agent is not logged in',
  billing: "the agent's account has a billing problem",
  setup: 'an agent or its workspace cannot start',
  suite: 'the test suite cannot run',
  damaged: 'a file of the run is damaged',
  fault: 'a step of cih itself keeps failing',
};

export function describeWait({ reason, detail, until }: Wait): string {
  if (reason === 'paused') return 'Paused; go on with cih resume.';
  if (reason === 'plan_approval' || reason === 'change_approval') {
    const what = reason === 'plan_approval' ? 'Checkpoint 1: the plan' : 'Checkpoint 2: the change';
    return `${what} waits for cih approve or cih reject.`;
  }
  if (reason === 'usage_limit')
    return `Waiting for a usage limit to reset, until ${until}: ${detail}`;
  if (reason === 'disk')
    return `Paused, as the disk is full: ${detail}. Make room; a cih that is still running goes on by itself for ten minutes, and otherwise run cih resume.`;
  return `Paused, as ${OBSTACLES[reason]}; mend that and run cih resume. ${detail}`;
}

export function describeState(view: RunView): string {
  if (view.wait) return describeWait(view.wait);
  if (view.stopped_reason) return `Ended (${view.stopped_reason}). ${view.stopped_detail}`;
  if (view.job === 'ticket' && view.step) return `At work: ${view.step.name}.`;
  const iteration = view.iterations_run;
  return iteration === 0 ? 'Setting up.' : `In iteration ${iteration}.`;
}

export function describeSpend({ spend, config }: RunView): string {
  const remarks = [
    spend.estimated && 'an estimate, as a subscription pays',
    spend.unpriced_calls > 0 && `${count(spend.unpriced_calls, 'call')} reported no cost`,
    spend.lost_calls > 0 && `${count(spend.lost_calls, 'lost call')} charged as reserved`,
  ].filter(Boolean);
  const total = `${dollars(spend.usd)} of ${dollars(config.budget_usd)} in ${count(spend.calls, 'agent call')}`;
  return remarks.length > 0 ? `${total} (${remarks.join('; ')})` : total;
}

export function teamState(team: TeamView): string {
  return team.end ?? team.stages.at(-1)?.stage ?? 'starting';
}

import { addDollars } from '../../rules/money.js';
import { count, lastLines } from '../../rules/text.js';
import type { ImproveView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';
import { type Usage, usageOf, usagePhrase } from '../usage.js';
import { areaCountOf, areaLines } from './areas.js';
import { changesOf, type ReviewedChange } from './changes.js';
import { describeNights, leftBehind, nightsOf } from './nights.js';
import { describeVerdict, isCarried } from './remarks.js';
import {
  allTeams,
  type LandedTeam,
  landedIn,
  planMark,
  runningTeams,
  teamOf,
  teamState,
  usedAuditPlan,
} from './teams.js';
import { unfixedIn } from './unfixed.js';
import { describePerChange } from './usage.js';

const MOST_SHOWN = 3;

/** What the team that landed a change used, with its retries. */
export interface ChangeUsage extends Usage {
  commit: string;
  title: string;
  iteration: number;
  team: string;
  /** The team started at its executor, with the plan that its charter brought. */
  plan_from_audit: boolean;
}

export interface ImproveStatus {
  merged: number;
  branch: string | null;
  head: string | null;
  /** In the main job: why the branch does not hold `head`. `cih resume` tries again to write it. */
  branch_behind: string | null;
  /** In the main job: the changes on the branch, in its order, those carried from earlier runs included. */
  changes: (Pick<ReviewedChange, 'id' | 'title' | 'proof' | 'verdict'> & { commit: string })[];
  /** In the main job: how many of the repo's areas have been audited in their present form. */
  audited: { areas: number; total: number } | null;
  /** In the main job: one for each landed change, in the branch's order. */
  usage_by_change: ChangeUsage[];
  /** The whole run's calls and dollars, divided by `merged`. Null if that is 0, or the cost is unknown. */
  calls_per_change: number | null;
  usd_per_change: number | null;
}

/** Null if the run has not started, or has ended and its branch was never written. */
export function branchOf(view: ImproveView): string | null {
  return ((view.finished_at === null || view.published) && view.branch) || null;
}

function changeUsage({ iteration, team, landing }: LandedTeam): ChangeUsage {
  return {
    commit: landing.commit,
    title: team.title,
    iteration,
    team: team.id,
    plan_from_audit: usedAuditPlan(team),
    ...usageOf(team.spend),
  };
}

export function improveStatus(view: ImproveView): ImproveStatus {
  const landed = landedIn(view);
  const merged = landed.length;
  const { calls, usd } = usageOf(view.spend);
  const counted = areaCountOf(view);
  return {
    merged,
    branch: branchOf(view),
    head: view.head || null,
    branch_behind: view.private_reason,
    changes: changesOf(view).map(({ id, landing: { commit }, title, proof, verdict }) => ({
      id,
      commit,
      title,
      proof,
      verdict,
    })),
    audited: counted && { areas: counted.areas, total: counted.total },
    usage_by_change: landed.map(changeUsage),
    calls_per_change: merged > 0 ? calls / merged : null,
    usd_per_change: merged > 0 && usd !== null ? addDollars(usd / merged) : null,
  };
}

function changeLine(view: ImproveView, change: ReviewedChange): string {
  const team = teamOf(view, change)?.team;
  const facts = [
    `${team ? planMark(team) : ''}${oneLine(change.title, 80)}`,
    oneLine(describeVerdict(view, change), 80),
    isCarried(view, change) ? `carried from ${change.run_id}` : usagePhrase(change.spend),
  ];
  return `  ${change.landing.commit.slice(0, 10)} ${change.id}: ${facts.join(' · ')}`;
}

function tally(view: ImproveView, landed: number): string {
  const refused = allTeams(view).filter(
    ({ team }) => team.end === 'failed' || team.end === 'rejected',
  ).length;
  const carried = view.carried.length;
  const own =
    carried > 0
      ? `${count(carried, 'change')} carried from earlier runs; ${landed} new`
      : `${count(landed, 'change')} landed`;
  return `${own} in ${count(view.iterations_run, 'iteration')}${refused > 0 ? `; ${refused} did not` : ''}`;
}

/** A heading and the first few lines. `whereAll` names what shows the rest. */
function firstFew(heading: string, items: string[][], whereAll: string): string[] {
  const rest =
    items.length > MOST_SHOWN ? [`and ${items.length - MOST_SHOWN} more; see ${whereAll}`] : [];
  const lines = [...items.slice(0, MOST_SHOWN).flat(), ...rest].map((line) => `  ${line}`);
  return items.length > 0 ? [heading, ...lines] : [];
}

function unfixedLines(view: ImproveView): string[] {
  const items = unfixedIn(view).map(({ title, value, rationale, cause }) => [
    `${oneLine(title, 80)} (value ${value.toFixed(2)}): ${oneLine(rationale, 120)}`,
    `  No fix: ${oneLine(cause, 120)}`,
  ]);
  return firstFew('Found and not fixed:', items, 'cih ledger');
}

/** Only those that this run meant to carry. The report has the rest. */
function notCarriedLines(view: ImproveView): string[] {
  const tried = new Set(view.not_carried.map(({ key }) => key));
  const items = leftBehind(view)
    .filter(({ key, outcome }) => tried.has(key) || (outcome === 'pending' && view.finished_at))
    .map(({ title, reason }) => [`${oneLine(title, 80)}: ${oneLine(reason, 120)}`]);
  return firstFew('Not carried:', items, 'the report');
}

export function improveSummary(view: ImproveView): string[] {
  const landed = landedIn(view).length;
  const nights = nightsOf(view);
  return [
    ...runningTeams(view).map(
      (team) => `  ${team.id}: ${teamState(team)}, ${planMark(team)}${oneLine(team.title, 80)}`,
    ),
    tally(view, landed),
    ...lastLines(changesOf(view).map((change) => changeLine(view, change))),
    ...(landed > 0 ? [describePerChange(view, landed)] : []),
    ...areaLines(view),
    ...unfixedLines(view),
    ...notCarriedLines(view),
    ...(nights ? [describeNights(nights)] : []),
  ];
}

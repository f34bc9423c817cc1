import { count, lastLines } from '../../rules/text.js';
import type { ImproveView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';
import { landedIn, runningTeams, teamState } from './teams.js';

export interface ImproveStatus {
  merged: number;
  branch: string | null;
  head: string | null;
  /** In the main job: why the branch does not hold `head`. `cih resume` tries again to write it. */
  branch_behind: string | null;
}

/** Null if the run has not started, or has ended and its branch was never written. */
export function branchOf(view: ImproveView): string | null {
  return ((view.finished_at === null || view.published) && view.branch) || null;
}

export function improveStatus(view: ImproveView): ImproveStatus {
  return {
    merged: landedIn(view).length,
    branch: branchOf(view),
    head: view.head || null,
    branch_behind: view.private_reason,
  };
}

export function improveSummary(view: ImproveView): string[] {
  const teams = view.iterations.flatMap((iteration) => iteration.teams);
  const landed = landedIn(view);
  const refused = teams.filter(({ end }) => end === 'failed' || end === 'rejected').length;
  const tally = `${count(landed.length, 'change')} landed in ${count(view.iterations_run, 'iteration')}`;

  return [
    ...runningTeams(view).map(
      (team) => `  ${team.id}: ${teamState(team)}, ${oneLine(team.title, 80)}`,
    ),
    refused > 0 ? `${tally}; ${refused} did not` : tally,
    ...lastLines(
      landed.map(
        ({ team, landing }) => `  ${landing.commit.slice(0, 10)} ${oneLine(team.title, 80)}`,
      ),
    ),
  ];
}

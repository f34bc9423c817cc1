import { changeText, scoreText } from '../rules/optimize/scores.js';
import { count } from '../rules/text.js';
import type { OptimizeView } from '../schemas/optimize/view.js';
import type { Proposal } from '../schemas/ticket/events.js';
import type { TicketView } from '../schemas/ticket/view.js';
import type { ImproveView, RunView } from '../schemas/view.js';
import { oneLine } from '../system/text.js';
import { distinctCandidates, landedTeams, promotions, teamState, teamsAtWork } from './status.js';

const MOST_LISTED = 20;

function lastOf(lines: string[]): string[] {
  return [...(lines.length > MOST_LISTED ? ['  …'] : []), ...lines.slice(-MOST_LISTED)];
}

function improveLines(view: ImproveView): string[] {
  const teams = view.iterations.flatMap((iteration) => iteration.teams);
  const landed = landedTeams(view);
  const refused = teams.filter(({ end }) => end === 'failed' || end === 'rejected').length;
  const tally = `${count(landed.length, 'change')} landed in ${count(view.iterations_run, 'iteration')}`;

  return [
    ...teamsAtWork(view).map(
      (team) => `  ${team.id}: ${teamState(team)}, ${oneLine(team.title, 80)}`,
    ),
    refused > 0 ? `${tally}; ${refused} did not` : tally,
    ...lastOf(
      landed.map((team) => `  ${team.landing?.commit.slice(0, 10)} ${oneLine(team.title, 80)}`),
    ),
  ];
}

/** The champion's score beside the baseline's. */
export function describeChampion(view: OptimizeView): string {
  const { baseline, champion, config } = view;
  if (!baseline || !champion) return 'none yet';
  const score = `${scoreText(champion.score)} ${oneLine(config.problem.score.metric, 40)}`;
  if (champion.id === baseline.id) return `${score}, which is still the baseline`;
  return `${score}, ${changeText(baseline.score, champion.score)} than the baseline's ${scoreText(baseline.score)}`;
}

function optimizeLines(view: OptimizeView): string[] {
  const shown = view.coders.filter(({ stage }) => view.finished_at === null || stage === 'ended');
  const promoted = promotions(view);
  const tried = distinctCandidates(view);
  const failed = tried.filter(({ outcome }) => outcome === 'failed');

  return [
    ...shown.map(({ id, stage, strategy, remark }) => {
      const standing = stage === 'ended' ? [remark] : [stage, strategy, remark];
      return `  ${id}: ${oneLine(standing.filter(Boolean).join('; '), 160)}`;
    }),
    `${count(tried.length, 'candidate')} in ${count(view.iterations_run, 'iteration')}: ${promoted.length} promoted, ${failed.length} failed`,
    ...lastOf(
      promoted.map(
        ({ id, score, coder, summary }) =>
          `  ${id.slice(0, 10)} ${scoreText(score ?? 0)} by ${coder}. ${oneLine(summary, 80)}`,
      ),
    ),
    `Champion: ${describeChampion(view)}`,
  ];
}

export function describeChecks({ compile_command, verdict }: Proposal): string[] {
  const compiled = compile_command ? `passed (${compile_command})` : 'none was run';
  if (!verdict)
    return [`Compile check: ${compiled}`, 'Gate: no verdict, as no supported suite runs here'];

  return [
    `Compile check: ${compiled}`,
    verdict.proven ? `Gate: proven (${verdict.proof})` : `Gate: NOT proven. ${verdict.reason}`,
    ...verdict.evidence.summary.map((line) => `  ${line}`),
    ...verdict.flags.map(({ id, detail }) => `  Flag ${id}: ${oneLine(detail, 400)}`),
  ];
}

function ticketLines({ config, proposal, applied, apply_refusal }: TicketView): string[] {
  const written = applied === null ? [] : (proposal?.files ?? []);
  return [
    `Ticket: ${oneLine(config.ticket.title, 120)}`,
    ...(apply_refusal ? [apply_refusal] : []),
    ...(applied === null
      ? []
      : [`${count(applied, 'file')} written, named from the top of the repo:`]),
    ...lastOf(written.map((path) => `  ${oneLine(path)}`)),
  ];
}

/** What a run has done so far, as lines for a person. */
export function summaryLines(view: RunView): string[] {
  switch (view.job) {
    case 'improve':
      return improveLines(view);
    case 'optimize':
      return optimizeLines(view);
    case 'ticket':
      return ticketLines(view);
  }
}

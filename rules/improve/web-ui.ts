import type { EventBody } from '../../schemas/events.js';
import type { Assignment, ImproveState } from '../../schemas/improve/state.js';
import { type ChildSummary, escapedMarkdown, fact, type JobDetails, section } from '../web-ui.js';

export function improveDetails(
  { run, phase, head }: ImproveState,
  children: Map<string, ChildSummary>,
): JobDetails {
  return {
    stage: phase.kind === 'finished' ? 'iteration-done' : phase.kind,
    facts: [
      ['Repo', run.config.target_repo],
      ['Branch', `${run.branch} at ${head.slice(0, 10)}`],
    ],
    heading: 'Teams of this iteration',
    children,
  };
}

/** A team's stage after an event of the parent workflow, or null if the event does not change it. */
export function teamStageAfter(event: EventBody): string | null {
  switch (event.type) {
    case 'team_started':
      return 'running';
    case 'stage_entered':
      return event.stage === 'queue' ? 'in the merge queue' : 'being merged';
    case 'sent_back':
      return `running again. ${event.reason}`;
    case 'landed':
      return `landed as ${event.landing.commit.slice(0, 10)}`;
    case 'team_finished':
      return event.end === 'merged' ? null : `${event.end}. ${event.reason}`;
    default:
      return null;
  }
}

export function charterDetails({ charter }: Assignment): string {
  return [
    fact('Goal', charter.goal, 1000),
    fact('Proof', charter.proof ?? 'fix'),
    fact('Files', charter.impact_manifest.intended_files.join(', '), 500),
  ].join('\n');
}

/** `outcome` is why the team ended without a change, if it did. */
export function teamDetails(work: Assignment, stage: string, outcome: string | null): string {
  const { counts, plan, feedback } = work;
  const change = work.proven ?? work.change;
  const items = (lines: string[]): string[] =>
    lines.map((line) => `- ${escapedMarkdown(line, 500)}`);

  return [
    `**${escapedMarkdown(work.team)}: ${escapedMarkdown(stage)}**`,
    '',
    ...(outcome ? [fact('Why', outcome, 1000)] : []),
    fact('Tries', `plans ${counts.plans}, changes ${counts.changes}`),
    ...(change ? [fact(work.proven ? 'Proven change' : 'Change', change.summary, 1000)] : []),
    ...section('Plan', items(plan?.tasks.slice(0, 20).map(({ title }) => title) ?? [])),
    ...section('Feedback so far', items(feedback.filter((line) => line !== outcome))),
  ].join('\n');
}

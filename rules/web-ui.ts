import type { EventBody, JournalEvent } from '../schemas/events.js';
import type { Assignment, Ending, EngineState, ImproveState } from '../schemas/run-state.js';
import { clip } from './text.js';

// What Temporal's Web UI says about a run. It renders all of this as Markdown.

const WORD_JOINER = '\u2060';
/** The UI takes what lies between two plain ones for a formula. */
const DOLLAR = '&#36;';

/** Words from an agent, a repo or a user, on one line. They make no link, image, tag or emphasis. */
export function escapedMarkdown(words: string, longest = 300): string {
  const line = words.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
  return clip(line, longest)
    .replace(/[\\`*[\]<>&~|]|(?<![a-z\d])_|_(?![a-z\d])|^[#+-]|(?<=^\d+)[.)]/gi, '\\$&')
    .replace(/@|:(?=\/\/)|(?:www|mailto)(?=[.:])/gi, `$&${WORD_JOINER}`)
    .replaceAll('$', DOLLAR);
}

function fact(label: string, words: string, longest?: number): string {
  return `- **${label}:** ${escapedMarkdown(words, longest)}`;
}

function section(title: string, items: string[]): string[] {
  return items.length > 0 ? ['', `**${title}**`, '', ...items] : [];
}

/** What a job says of itself. */
export interface JobDetails {
  stage: string;
  facts: [label: string, words: string][];
  /** Its teams or coders. */
  heading: string;
  children: Map<string, ChildSummary>;
}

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

/** Where the run stands, in a word: the `CihStage` of its workflow. */
export function runStage(state: EngineState, { stage }: JobDetails, ending: Ending | null): string {
  if (ending) return ending.reason;
  if (state.wait) return 'waiting';
  return state.prepared ? stage : 'set-up';
}

export interface ChildSummary {
  title: string;
  standing: string;
}

/** Where an event of the parent workflow leaves a team, or null if it does not move it. */
export function teamStageAfter(event: EventBody): string | null {
  switch (event.type) {
    case 'team_started':
      return 'at work';
    case 'stage_entered':
      return event.stage === 'queue' ? 'in the merge queue' : 'being merged';
    case 'sent_back':
      return `at work again. ${event.reason}`;
    case 'landed':
      return `landed as ${event.landing.commit.slice(0, 10)}`;
    case 'team_finished':
      return event.end === 'merged' ? null : `${event.end}. ${event.reason}`;
    default:
      return null;
  }
}

export function runDetails(state: EngineState, caption: JobDetails, ending: Ending | null): string {
  const { run, iteration, spend, wait, directives } = state;
  const until = wait?.until ? `, until ${wait.until}` : '';
  const teamLines = [...caption.children].map(
    ([id, { title, standing }]) =>
      `- **${escapedMarkdown(id)}** (${escapedMarkdown(title, 120)}): ${escapedMarkdown(standing)}`,
  );
  const steering = directives.map(({ number, text }) => fact(String(number), text));

  return [
    `**Iteration ${iteration}: ${escapedMarkdown(runStage(state, caption, ending))}**`,
    '',
    ...(ending ? [fact('Ended', ending.detail, 1000)] : []),
    ...(wait && !ending ? [fact('Waiting', `${wait.reason}${until}: ${wait.detail}`, 1000)] : []),
    fact('Spent', `$${spend.usd.toFixed(2)} of $${run.config.budget_usd.toFixed(2)}`),
    ...caption.facts.map(([label, words]) => fact(label, words)),
    fact('State folder', run.config.state_dir),
    ...section(caption.heading, teamLines),
    ...section('Steering in force', steering),
  ].join('\n');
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

/** An event in a few words of cih's own, for the summary of the activity that records it. */
export function eventSummary(event: JournalEvent): string {
  switch (event.type) {
    case 'stage_entered':
      return `on to ${event.stage}`;
    case 'call_started':
      return `${event.role} called`;
    case 'call_finished':
      return `${event.role} ${event.outcome}`;
    case 'plan_reviewed':
      return event.review.approved ? 'plan approved' : 'plan rejected';
    case 'judged':
      return event.verdict.proven ? 'proven by the gate' : 'refused by the gate';
    case 'reviewed':
      return event.objection === null ? 'change approved' : 'change rejected';
    case 'team_started':
      return `${event.team} started`;
    case 'team_finished':
      return `${event.team} ${event.end}`;
    case 'candidate_judged':
      return `candidate ${event.finding.outcome}`;
    case 'step_entered':
      return `on to ${event.step}`;
    case 'steered':
      return `order: ${event.order.type}`;
    case 'waiting':
      return event.wait ? `waiting: ${event.wait.reason}` : 'back at work';
    case 'run_finished':
      return `run ended: ${event.stopped_reason}`;
    default:
      return event.type.replaceAll('_', ' ');
  }
}

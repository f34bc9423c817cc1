import type { JournalEvent } from '../schemas/events.js';
import type { Ending, EngineState } from '../schemas/run-state.js';
import { describeEvent, type EventTexts } from './event-texts.js';
import { clip } from './text.js';

// What Temporal's Web UI says about a run. It renders all of this as Markdown.

const WORD_JOINER = '\u2060';
/** The UI renders text between two plain dollar signs as a formula. */
const DOLLAR = '&#36;';

/** Words from an agent, a repo or a user, on one line. They make no link, image, tag or emphasis. */
export function escapedMarkdown(words: string, longest = 300): string {
  const line = words.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
  return clip(line, longest)
    .replace(/[\\`*[\]<>&~|]|(?<![a-z\d])_|_(?![a-z\d])|^[#+-]|(?<=^\d+)[.)]/gi, '\\$&')
    .replace(/@|:(?=\/\/)|(?:www|mailto)(?=[.:])/gi, `$&${WORD_JOINER}`)
    .replaceAll('$', DOLLAR);
}

export function fact(label: string, words: string, longest?: number): string {
  return `- **${label}:** ${escapedMarkdown(words, longest)}`;
}

export function section(title: string, items: string[]): string[] {
  return items.length > 0 ? ['', `**${title}**`, '', ...items] : [];
}

/** The job's own part of a run's details. */
export interface JobDetails {
  stage: string;
  facts: [label: string, words: string][];
  /** Its teams or coders. */
  heading: string;
  children: Map<string, ChildSummary>;
}

/** The run's stage, in a word: the `CihStage` of its workflow. */
export function runStage(state: EngineState, { stage }: JobDetails, ending: Ending | null): string {
  if (ending) return ending.reason;
  if (state.wait) return 'waiting';
  return state.prepared ? stage : 'set-up';
}

export interface ChildSummary {
  title: string;
  status: string;
}

export function runDetails(state: EngineState, details: JobDetails, ending: Ending | null): string {
  const { run, iteration, spend, wait, directives } = state;
  const until = wait?.until ? `, until ${wait.until}` : '';
  const childLines = [...details.children].map(
    ([id, { title, status }]) =>
      `- **${escapedMarkdown(id)}** (${escapedMarkdown(title, 120)}): ${escapedMarkdown(status)}`,
  );
  const steering = directives.map(({ number, text }) => fact(String(number), text));

  return [
    `**Iteration ${iteration}: ${escapedMarkdown(runStage(state, details, ending))}**`,
    '',
    ...(ending ? [fact('Ended', ending.detail, 1000)] : []),
    ...(wait && !ending ? [fact('Waiting', `${wait.reason}${until}: ${wait.detail}`, 1000)] : []),
    fact('Spent', `$${spend.usd.toFixed(2)} of $${run.config.budget_usd.toFixed(2)}`),
    ...details.facts.map(([label, words]) => fact(label, words)),
    fact('State folder', run.config.state_dir),
    ...section(details.heading, childLines),
    ...section('Steering in force', steering),
  ].join('\n');
}

const SUMMARIES: EventTexts = {
  stage_entered: ({ stage }) => `on to ${stage}`,
  call_started: ({ role }) => `${role} called`,
  call_finished: ({ role, outcome }) => `${role} ${outcome}`,
  plan_reviewed: ({ review }) => (review.approved ? 'plan approved' : 'plan rejected'),
  judged: ({ verdict }) => (verdict.proven ? 'proven by the gate' : 'refused by the gate'),
  reviewed: ({ objection }) => (objection === null ? 'change approved' : 'change rejected'),
  team_started: ({ team }) => `${team} started`,
  team_finished: ({ team, end }) => `${team} ${end}`,
  candidate_judged: ({ finding }) => `candidate ${finding.outcome}`,
  step_entered: ({ step }) => `on to ${step}`,
  steered: ({ order }) => `order: ${order.type}`,
  waiting: ({ wait }) => (wait ? `waiting: ${wait.reason}` : 'running again'),
  run_finished: ({ stopped_reason }) => `run ended: ${stopped_reason}`,
};

/** An event in a few words of cih's own, for the summary of the activity that records it. */
export function eventSummary(event: JournalEvent): string {
  return describeEvent(event, SUMMARIES) ?? event.type.replaceAll('_', ' ');
}

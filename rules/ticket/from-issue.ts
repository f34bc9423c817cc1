import { stringify } from 'yaml';
import type { TrackerIssue } from '../../schemas/improve/issue.js';
import type { Ticket } from '../../schemas/ticket/ticket.js';
import { asSectionBody } from '../markdown.js';
import { guessDomain, type KnownEntries } from '../memory/domain.js';
import { categoryOf } from '../memory/without-model.js';
import { pathsIn } from './body.js';

function priorityOf(labels: string[]): Ticket['priority'] {
  const some = (pattern: RegExp): boolean => labels.some((label) => pattern.test(label));
  if (some(/\b(p[01]|urgent|critical|blocker)\b|^high$|prio.*\bhigh|high.*\bprio/i)) return 'high';
  return some(/\b(p[34]|minor|trivial)\b|^low$|prio.*\blow|\blow.*\bprio/i) ? 'low' : 'medium';
}

/** The text of a ticket's file. The type, priority and domain come from the labels and the title. */
export function ticketTextOf(
  issue: TrackerIssue & { labels: string[] },
  memory: KnownEntries,
): string {
  const { title, body, labels, url, comments } = issue;
  const hints = { text: [title, ...labels].join('\n'), files: pathsIn(body) };
  const header = {
    title,
    type: categoryOf(title, labels),
    priority: priorityOf(labels),
    domain: guessDomain(hints, memory),
  };
  const blocks = [
    `---\n${stringify(header, { lineWidth: 0 })}---`,
    `Drafted from ${url}`,
    body,
    ...comments.map((each) => `## Comment by ${each.author}\n\n${asSectionBody(each.body)}`),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

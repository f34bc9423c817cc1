import type { Proposal } from '../../schemas/ticket/events.js';
import type { TicketView } from '../../schemas/view.js';
import { code, prose, text } from '../report/safe-markdown.js';
import { usageMarkdown } from '../report/usage-markdown.js';
import { describeChecks } from './status.js';

const MOST_FILES = 100;
const ISSUE_URL = /^https?:\/\/[\w.:/-]+\/issues\/\d+$/;

function changeBlocks(proposal: Proposal): string[] {
  const { files } = proposal;
  const more = files.length > MOST_FILES ? [`and ${files.length - MOST_FILES} more`] : [];
  const list = (items: string[]) => items.map((item) => `- ${item}`).join('\n');
  return [
    '## Files',
    list([...files.slice(0, MOST_FILES).map(code), ...more]),
    '## Checks',
    list(describeChecks(proposal).map((line) => text(line))),
  ];
}

export function ticketMarkdown(view: TicketView): string {
  const { run_id, config, research, proposal } = view;
  const blocks = [
    `${text(config.ticket.title)} (${config.ticket.type}; run ${code(run_id)})`,
    proposal ? prose(proposal.summary, 10_000) : 'No change has been proposed.',
    proposal && ISSUE_URL.test(config.ticket_file) && `Closes ${config.ticket_file}`,
    research && `## Plan\n\n${prose(research.plan, 15_000)}`,
    ...(proposal ? changeBlocks(proposal) : []),
    ...usageMarkdown(view),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

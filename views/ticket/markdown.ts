import type { TicketView } from '../../schemas/view.js';
import { code, text } from '../report/safe-markdown.js';
import { describeChecks } from './status.js';

export function ticketMarkdown({ run_id, config, proposal }: TicketView): string {
  const blocks = [
    `${text(config.ticket.title)} (${config.ticket.type}; run ${code(run_id)})`,
    proposal ? text(proposal.summary, 4000) : 'No change has been proposed.',
    (proposal ? describeChecks(proposal) : []).map((line) => `- ${text(line)}`).join('\n'),
  ];
  return `${blocks.join('\n\n').trimEnd()}\n`;
}

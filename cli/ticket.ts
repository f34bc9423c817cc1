import type { Command } from 'commander';
import { type TicketChoices, ticketSettings } from '../client/ticket-settings.js';
import { TicketFlags } from '../schemas/ticket/config.js';
import { say } from '../system/terminal.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { repeated } from './input/repeated.js';
import { addQuietOptions, addStartOptions, type StartFlags, startJob } from './running/start.js';
import { addValidate } from './ticket/validate.js';

interface Flags extends StartFlags {
  profile?: string;
  mcpServer?: string[];
}

function addStart(
  ticket: Command,
  name: string,
  until: TicketChoices['until'],
  description: string,
): void {
  const command = ticket
    .command(name)
    .description(description)
    .argument('<TICKET.md>', 'the ticket');
  addSchemaOptions(command, TicketFlags)
    .option('--profile <name>', "cht, or a YAML file (default: the repo's own, if it has one)")
    .option(
      '--mcp-server <name=address>',
      'a server to consult, by its URL or its command (may be repeated)',
      repeated,
    );
  addQuietOptions(addStartOptions(command))
    .addHelpText(
      'after',
      `\nExample:\n  cih ticket ${name} tickets/login.md --target-repo ../app --budget-usd 10`,
    )
    .action(async (file: string, flags: Flags) => {
      const choices = { until, profile: flags.profile, servers: flags.mcpServer, say };
      await startJob(await ticketSettings(file, choices, givenFlags(command, TicketFlags)), flags);
    });
}

export function register(ticket: Command): void {
  ticket
    .description('Take a ticket to reviewed changes.')
    .addHelpText('after', '\nExample:\n  cih ticket full tickets/login.md');
  addValidate(ticket);
  addStart(ticket, 'research', 'research', 'Research a ticket, and print the findings and a plan.');
  addStart(
    ticket,
    'full',
    'applied',
    'Research a ticket and write its code. You approve the plan, and then the diff; only then is your checkout changed.',
  );
}

import { existsSync } from 'node:fs';
import { Type } from '@sinclair/typebox';
import type { Command } from 'commander';
import { issueAsTicket, type TicketChoices } from '../client/ticket-settings.js';
import { TicketFlags } from '../schemas/ticket/config.js';
import { print, say } from '../system/terminal.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { type StartFlags, startJob } from './running/start.js';
import { addTicketOptions, givenTicket } from './ticket/start.js';
import { addValidate } from './ticket/validate.js';

function addStart(command: Command, until: TicketChoices['until'], description: string): void {
  const start = `  cih ticket ${command.name()}`;
  addTicketOptions(command.description(description))
    .addHelpText(
      'after',
      `\nExamples:\n${start} tickets/login.md --target-repo ../app --budget-usd 10\n${start} 9426`,
    )
    .action(async (_: string, flags: StartFlags) => {
      await startJob(await givenTicket(command, until), flags);
    });
}

function addDraft(command: Command): void {
  const DraftFlags = Type.Pick(TicketFlags, ['target_repo', 'memory_dir']);
  addSchemaOptions(command, DraftFlags)
    .description('Print a ticket drafted from a GitHub issue, to edit before a run.')
    .argument('<ISSUE>', 'its number or URL')
    .option('--profile <name>', "cht, or a YAML file (default: the repo's own, if it has one)")
    .addHelpText('after', '\nExample:\n  cih ticket draft 9426 > tickets/9426.md')
    .action(async (issue: string, { profile }: { profile?: string }) => {
      const { text } = await issueAsTicket(
        issue,
        { profile, say },
        givenFlags(command, DraftFlags),
      );
      print(text.trimEnd());
    });
}

export function register(ticket: Command): void {
  ticket
    .description('Take a ticket or a GitHub issue to reviewed changes.')
    .addHelpText('after', '\nExamples:\n  cih ticket full tickets/login.md\n  cih ticket 9426')
    .hook('preSubcommand', () => {
      const [first] = ticket.args;
      if (first === undefined) return ticket.help({ error: true });
      // `full` is the default, and would take a mistyped command for a ticket.
      const names = ticket.commands.map((command) => command.name());
      if (/^[a-z]+$/.test(first) && ![...names, 'help'].includes(first) && !existsSync(first))
        ticket.error(`error: unknown command '${first}'; these are: ${names.join(', ')}`);
    });
  addValidate(ticket);
  addDraft(ticket.command('draft'));
  addStart(
    ticket.command('research'),
    'research',
    'Research a ticket, and print the findings and a plan.',
  );
  addStart(
    ticket.command('full', { isDefault: true }),
    'applied',
    'Research a ticket and write its code; the default. You approve the plan, and then the diff; only then is your checkout changed.',
  );
}

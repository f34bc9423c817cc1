import type { Command } from 'commander';
import type { GivenSettings } from '../../client/options.js';
import { type TicketChoices, ticketSettings } from '../../client/ticket-settings.js';
import { TicketFlags } from '../../schemas/ticket/config.js';
import { say } from '../../system/terminal.js';
import { addSchemaOptions, givenFlags } from '../input/options.js';
import { repeated } from '../input/repeated.js';
import { addQuietOptions, addStartOptions } from '../running/start.js';

/** The argument and the flags of a command that starts a ticket. */
export function addTicketOptions(command: Command): Command {
  command.argument('<TICKET>', "a Markdown file, or a GitHub issue's number or URL");
  addSchemaOptions(command, TicketFlags)
    .option('--profile <name>', "cht, or a YAML file (default: the repo's own, if it has one)")
    .option(
      '--mcp-server <name=address>',
      'a server to consult, by its URL or its command (may be repeated)',
      repeated,
    );
  return addQuietOptions(addStartOptions(command));
}

/** The settings of a run, from such a command's line. Its flags win over the defaults. */
export function givenTicket(
  command: Command,
  until: TicketChoices['until'],
  defaults: GivenSettings = {},
): Promise<GivenSettings> {
  const { profile, mcpServer: servers } = command.opts();
  const overrides = { ...defaults, ...givenFlags(command, TicketFlags) };
  return ticketSettings(command.args[0] ?? '', { until, profile, servers, say }, overrides);
}

import type { Command } from 'commander';
import { addResearchAndFull } from './ticket/start.js';
import { addValidate } from './ticket/validate.js';

export function register(program: Command): void {
  const ticket = program
    .command('ticket')
    .description('Take a ticket to reviewed changes.')
    .addHelpText('after', '\nExample:\n  cih ticket full tickets/login.md');
  addValidate(ticket);
  addResearchAndFull(ticket);
}

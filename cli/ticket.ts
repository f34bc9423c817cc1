import type { Command } from 'commander';
import { addResearchAndFull } from './ticket/start.js';
import { addValidate } from './ticket/validate.js';

export function register(program: Command): void {
  const ticket = program.command('ticket').description('Take a ticket to reviewed changes.');
  addValidate(ticket);
  addResearchAndFull(ticket);
}

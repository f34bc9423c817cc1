import type { Command } from 'commander';
import { addValidate } from './ticket/validate.js';

export function register(program: Command): void {
  const ticket = program.command('ticket').description('Take a ticket to reviewed changes.');
  addValidate(ticket);
}

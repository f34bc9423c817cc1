import type { Command } from 'commander';
import { addDistill } from './memory/distill.js';
import { addPromote } from './memory/promote.js';
import { addSearch } from './memory/search.js';
import { addValidate } from './memory/validate.js';

export function register(memory: Command): void {
  memory
    .description('Learn from merged work, for tickets and audits to draw on.')
    .addHelpText(
      'after',
      '\nExamples:\n  cih memory distill --since 24\n  cih memory promote --all',
    );
  for (const add of [addDistill, addValidate, addPromote, addSearch]) add(memory);
}

import { Command } from 'commander';
import { expect } from 'vitest';
import { stderr, stdout } from '../../system/terminal.js';

/** Runs one command without starting a process, and gives what it printed. It throws the command's error. */
export async function inProcess(register: (command: Command) => void, ...args: string[]) {
  const command = new Command().exitOverride().configureOutput({ outputError() {} });
  register(command);
  const lines: string[] = [];
  const restores = [stdout.redirect((text) => lines.push(`${text}\n`)), stderr.redirect(() => {})];
  try {
    await command.parseAsync(args, { from: 'user' });
  } finally {
    for (const restore of restores) restore();
  }
  return lines.join('');
}

/** Matches an error for which a command exits with 2. */
export function badInput(cause: string) {
  return { name: 'BadInput', message: expect.stringContaining(cause) };
}

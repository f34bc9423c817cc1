import { readdirSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { packageFile } from '../../state/paths.js';
import { cih } from '../support/cih.js';

function helpOf(command: Command) {
  let help = '';
  command
    .configureOutput({
      writeOut: (text) => {
        help += text;
      },
    })
    .outputHelp();
  return help;
}

test('every command is listed, and its help has an example of it', async () => {
  const program = new Command('cih');
  for (const file of readdirSync(packageFile('cli'))) {
    if (file.endsWith('.ts') && file !== 'main.ts')
      (await import(packageFile('cli', file))).register?.(program);
  }
  const listed = (await cih(['--help'])).stdout;
  expect(program.commands.length).toBeGreaterThan(20);

  for (const command of program.commands) {
    expect(listed).toContain(`\n  ${command.name()} `);
    for (const each of [command, ...command.commands]) {
      const words = each === command ? command.name() : `${command.name()} ${each.name()}`;
      expect(helpOf(each)).toMatch(new RegExp(`Examples?:[\\s\\S]*cih ${words}`));
    }
  }
});

import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { Command } from 'commander';
import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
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

const modules = await Promise.all(
  readdirSync(packageFile('cli'))
    .filter((file) => file.endsWith('.ts') && file !== 'main.ts')
    .map(async (file) => ({
      name: basename(file, '.ts'),
      ...(await import(packageFile('cli', file))),
    })),
);

/** Every command with its arguments and flags, and nothing behind them. */
function idleProgram() {
  const program = new Command('cih').exitOverride();
  for (const { name, register } of modules) register?.(program.command(name));
  for (const command of program.commands) {
    for (const each of [command, ...command.commands]) each.action(() => {});
  }
  return program;
}

test('every command is listed, and its help has examples that it accepts', async () => {
  const program = idleProgram();
  const listed = (await cih(['--help'])).stdout;
  expect(program.commands.length).toBeGreaterThan(20);

  for (const command of program.commands) {
    expect(listed).toContain(`\n  ${command.name()} `);
    for (const each of [command, ...command.commands]) {
      const words = each === command ? command.name() : `${command.name()} ${each.name()}`;
      expect(helpOf(each)).toMatch(new RegExp(`Examples?:[\\s\\S]*cih ${words}`));

      for (const [, example] of helpOf(each).matchAll(/^ {2}cih ([^|>\n]*)/gm)) {
        const parsed = idleProgram().parseAsync(parse(example), { from: 'user' });
        await expect(parsed, example).resolves.toBeInstanceOf(Command);
      }
    }
  }
});

test('on Windows, cih says that it needs WSL', async () => {
  const pretend = encodeURIComponent(
    `Object.defineProperty(process, 'platform', { value: 'win32' })`,
  );
  const NODE_OPTIONS = `--import=data:text/javascript,${pretend}`;

  const { status, stderr } = await cih(['status'], { env: { NODE_OPTIONS } });

  expect([status, stderr]).toEqual([2, expect.stringContaining('wsl --install')]);
});

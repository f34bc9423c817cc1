import type { TSchema } from '@sinclair/typebox';
import { Command, CommanderError } from 'commander';
import { parse } from 'shell-quote';
import { BadInput } from '../../../schemas/errors.js';
import { ImproveConfig } from '../../../schemas/improve/config.js';
import { homeFolder } from '../../../system/paths.js';
import { stdout } from '../../../system/terminal.js';
import type { Choice } from '../../jobs/job.js';

/** Splits as a shell does. Only `~/` is expanded. */
export function wordsOf(text: string): string[] {
  // The parser would drop a variable's braces, and take issue #12 for a comment. So those pass as
  // characters that cannot be typed.
  const restored = (word: string): string =>
    word
      .replaceAll('\0', '${')
      .replaceAll('\x01', '#')
      .replace(/^~(?=\/)/, () => homeFolder());

  return parse(text.replaceAll('${', '\0').replaceAll('#', '\x01'), (name) => `$${name}`).map(
    (entry) => {
      if (typeof entry === 'string') return restored(entry);
      if ('pattern' in entry) return restored(entry.pattern);
      throw new BadInput(
        `put ${'op' in entry ? entry.op : '#'} in quotes; no shell reads this line`,
      );
    },
  );
}

/** One of cih's commands, set up to throw and not to print its errors. */
export function sessionCommand(name: string, register: (command: Command) => unknown): Command {
  const command = new Command('cih')
    .exitOverride()
    .configureOutput({ writeOut: (text) => stdout.write(text), outputError() {} })
    .command(name);
  register(command);
  return command.action(() => {});
}

/** Reads the words as that command would, and does not run it. Null if they asked for its help. */
export function parseFlags(command: Command, words: string[]): Command | null {
  try {
    return command.parse(words, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return null;
    throw new BadInput(error.message.replace(/^error: /, ''));
  }
}

/** A command's flags, or the values of the flag that came last. */
export function flagChoices(command: Command, before: string[]): Choice[] {
  const options = command.options.filter(({ long }) => long !== '--json');
  const last = options.find(({ long }) => long === before.at(-1));
  if (!last?.required) {
    return options.map(({ long = '', description }) => ({ word: long, about: description }));
  }
  const key = last.long?.slice(2).replaceAll('-', '_') ?? '';
  return valuesOf(key).map((word) => ({ word, about: '' }));
}

function valuesOf(key: string): string[] {
  const properties: Record<string, TSchema> = ImproveConfig.properties;
  return (properties[key]?.enum ?? []).filter((word: unknown) => typeof word === 'string');
}

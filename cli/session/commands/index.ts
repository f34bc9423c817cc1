import { BadInput } from '../../../schemas/errors.js';
import type { RunView } from '../../../schemas/view.js';
import { oneLine } from '../../../system/text.js';
import type { Choice } from '../../jobs/job.js';
import { linesOf, span } from '../span.js';
import type { SlashCommand } from './command.js';
import { approve, reject } from './decisions.js';
import { diff } from './diff.js';
import { budget, cancel, drop, focus, pause, steer, stop, withdraw } from './orders.js';
import { champion, ledger, status } from './queries.js';
import { optimize, resume, run, ticket } from './starting.js';

const KEYS = `Tab completes · ↑ ↓ history · PgUp PgDn scroll · Esc clears · Ctrl-C leaves
Alt-Enter, or \\ and Enter, starts a new line`;

const help: SlashCommand = {
  about: 'list the commands and keys',
  run({ show }) {
    const all = [...COMMANDS];
    const width = Math.max(...all.map(([name, { usage = '' }]) => name.length + usage.length));
    const lines = all.map(([name, { usage = '', about }]) => [
      span(`${name} `, 'accent'),
      span(usage.padEnd(width + 2 - name.length), 'faint'),
      span(about),
    ]);
    show([...lines, ...linesOf(KEYS, 'faint')]);
  },
};

const quit: SlashCommand = {
  about: 'leave; a run in this process is saved, one in another goes on',
  run: (context) => context.quit(),
};

/** By name, in the order of /help. */
const COMMANDS = new Map(
  Object.entries({
    ...{ run, optimize, ticket, status, ledger, diff, champion, pause, resume, budget },
    ...{ steer, withdraw, focus, cancel, drop, approve, reject, stop, help, quit },
  }).map(([name, command]) => [`/${name}`, command]),
);

/** What an entered line asks for. A mistyped command is refused, never sent to the agents. */
export function interpret(line: string): { command: SlashCommand; rest: string } {
  if (!line.startsWith('/')) return { command: steer, rest: line };

  const [word = ''] = line.split(/\s/, 1);
  const command = COMMANDS.get(word);
  if (!command) {
    throw new BadInput(
      `${oneLine(word, 40)} is not a command; see /help, or send it to the agents with /steer`,
    );
  }
  const rest = line.slice(word.length).trim();
  if (rest && !command.usage) throw new BadInput(`${word} takes no arguments`);
  return { command, rest };
}

/** What the last word of a line may become. */
export function completions(line: string, view: RunView | null): Choice[] {
  if (!line.startsWith('/')) return [];
  const [first = '', ...before] = line.split(/ +/);
  const last = before.pop();

  const choices =
    last === undefined
      ? [...COMMANDS].map(([word, { about }]) => ({ word, about }))
      : (COMMANDS.get(first)?.choices?.(view, before) ?? []);
  return choices.filter(({ word }) => word.startsWith(last ?? line));
}

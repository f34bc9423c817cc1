import type { Command } from 'commander';
import { activeEntries } from '../../../rules/improve/ledger.js';
import { BadInput } from '../../../schemas/errors.js';
import type { Order } from '../../../schemas/orders.js';
import type { RunView } from '../../../schemas/view.js';
import { oneLine } from '../../../system/text.js';
import { describeSpend } from '../../../views/status.js';
import { BudgetFlags, givenLimits } from '../../budget.js';
import { addSchemaOptions } from '../../input/options.js';
import type { Choice } from '../../jobs/job.js';
import { cliJob } from '../../jobs.js';
import { linesOf } from '../span.js';
import type { SlashCommand } from './command.js';
import { flagChoices, parseFlags, sessionCommand, wordsOf } from './flags.js';

/** The choice that the text names, in full or by its start. */
export function pick<T extends Choice>(text: string, choices: T[], what: string): T {
  const starting = choices.filter(({ word }) => text !== '' && word.startsWith(text));
  const named =
    starting.find(({ word }) => word === text) ?? (starting.length === 1 && starting[0]);
  if (named) return named;

  const words = choices.slice(-12).map(({ word }) => word);
  if (words.length === 0) throw new BadInput(`there is no ${what}`);
  throw new BadInput(`name one ${what}: ${words.join(', ')}`);
}

/** A command that gives an order about one of the things that the run has now. */
function orderOn(
  what: string,
  choicesIn: (view: RunView) => Choice[],
  orderFor: (word: string) => Order,
): Pick<SlashCommand, 'changesRun' | 'choices' | 'run'> {
  return {
    changesRun: true,
    choices: (view, before) => (view && before.length === 0 ? choicesIn(view) : []),
    async run({ requireRun }, rest) {
      const run = requireRun();
      await run.poll();
      await run.order(orderFor(pick(rest, choicesIn(run.requireView()), what).word));
    },
  };
}

export const steer: SlashCommand = {
  usage: 'TEXT',
  about: 'tell every later agent call something; plain text does the same',
  changesRun: true,
  run: ({ requireRun }, text) => requireRun().order({ type: 'steer', text }),
};

export const withdraw: SlashCommand = {
  usage: 'NUMBER',
  about: 'take back a directive',
  ...orderOn(
    'directive in force',
    (view) =>
      view.directives.map(({ number, text }) => ({ word: `${number}`, about: oneLine(text) })),
    (word) => ({ type: 'withdraw', directive: Number(word) }),
  ),
};

export const cancel: SlashCommand = {
  usage: 'TEAM | CODER',
  about: 'cancel one team, or take a coder out of the run',
  ...orderOn(
    'coder or running team',
    (view) => cliJob(view).cancellable?.(view) ?? [],
    (team) => ({ type: 'cancel_team', team }),
  ),
};

/** Only the main job has opportunities. */
function waitingOpportunities(view: RunView): Choice[] {
  if (view.job !== 'improve') return [];
  const entries = Object.values(activeEntries(view.ledger, view.config.value_threshold));
  return entries.map(({ fp, title }) => ({ word: fp, about: oneLine(title) }));
}

export const drop: SlashCommand = {
  usage: 'FP',
  about: 'give an opportunity no further team',
  ...orderOn('waiting opportunity', waitingOpportunities, (fp) => ({ type: 'drop', fp })),
};

export const focus: SlashCommand = {
  usage: '[AREA, ...]',
  about: 'set what the next audit looks at; with no area, anything',
  changesRun: true,
  run({ requireRun }, rest) {
    const areas = rest.split(',').map((area) => area.trim());
    return requireRun().order({ type: 'focus', areas: areas.filter(Boolean) });
  },
};

export const pause: SlashCommand = {
  about: 'let running calls finish, and start no new one',
  changesRun: true,
  run: ({ requireRun }) => requireRun().order({ type: 'pause' }),
};

const WHEN = [
  { word: 'now', about: 'end the running calls' },
  { word: 'after-iteration', about: 'let this iteration finish first' },
];

export const stop: SlashCommand = {
  usage: '[after-iteration]',
  about: 'end the run; what has landed stays',
  changesRun: true,
  choices: (_view, before) => (before.length === 0 ? WHEN : []),
  run({ requireRun }, rest) {
    const { word: when } = pick(rest.replace(/^--/, '') || 'now', WHEN, 'time to stop');
    return requireRun().order({ type: 'stop', when: when === 'now' ? when : 'after_iteration' });
  },
};

// Without cih budget's --state-dir and the like: the session gives orders to its own run alone.
const budgetCommand = (): Command =>
  sessionCommand('budget', (command) => addSchemaOptions(command, BudgetFlags));

export const budget: SlashCommand = {
  usage: '[DOLLARS | flags]',
  about: 'show the spend, or change the limits as cih budget does',
  changesRun: true,
  choices: (_view, before) => flagChoices(budgetCommand(), before),
  async run({ requireRun, show }, rest) {
    const flags = /^[^-]/.test(rest) ? `--budget-usd ${rest.replace(/^\$/, '')}` : rest;
    const command = parseFlags(budgetCommand(), wordsOf(flags));
    if (!command) return;

    const limits = givenLimits(command);
    if (limits) await requireRun().order({ type: 'limits', limits });
    else show(linesOf(`Spent: ${describeSpend(requireRun().requireView())}`));
  },
};

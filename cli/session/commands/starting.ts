import type { Command } from 'commander';
import { claimRun } from '../../../client/claim.js';
import { fleetSettings } from '../../../client/fleet-settings.js';
import type { GivenSettings } from '../../../client/options.js';
import { planResume } from '../../../client/plan.js';
import { namesIssue } from '../../../config/ticket/ticket-file.js';
import { orElse } from '../../../rules/or-else.js';
import { BadInput } from '../../../schemas/errors.js';
import { JobLimits } from '../../../schemas/jobs.js';
import { OptimizeFlags } from '../../../schemas/optimize/config.js';
import { say } from '../../../system/terminal.js';
import { oneLine } from '../../../system/text.js';
import { givenConfig } from '../../input/config.js';
import { givenFlags } from '../../input/options.js';
import { stateDirOf } from '../../input/state-dir.js';
import { register as optimizeCommand } from '../../optimize.js';
import { register as resumeCommand } from '../../resume.js';
import { register as runCommand } from '../../run.js';
import { addTicketOptions, givenTicket } from '../../ticket/start.js';
import type { Context, SlashCommand } from './command.js';
import { flagChoices, parseFlags, sessionCommand, wordsOf } from './flags.js';

/** A command that takes the flags of the shell command of the same name. */
function withFlagsOf(
  name: string,
  register: (command: Command) => void,
  act: (context: Context, command: Command) => Promise<void>,
): Omit<SlashCommand, 'about'> {
  return {
    usage: '[flags]',
    changesRun: true,
    choices: (_view, before) => flagChoices(sessionCommand(name, register), before),
    async run(context, rest) {
      const command = parseFlags(sessionCommand(name, register), wordsOf(rest));
      if (command) await act(context, command);
    },
  };
}

/** A command that starts the run which its line describes. */
function starting(
  name: string,
  register: (command: Command) => void,
  settingsOf: (command: Command, location: GivenSettings) => Promise<GivenSettings>,
): Omit<SlashCommand, 'about'> {
  return withFlagsOf(name, register, async ({ attach, location }, command) => {
    const given = await settingsOf(command, { ...location });
    const plan = await claimRun(given, { ...command.opts(), say });
    await (await attach(plan.config.state_dir)).carryOut(plan, command.opts());
  });
}

const improve = starting('run', runCommand, async (command, location) => ({
  ...location,
  ...(await givenConfig(command)),
}));

export const optimize: SlashCommand = {
  about: "let coders compete for one program's score, as cih optimize",
  ...starting('optimize', optimizeCommand, (command, location) => {
    if (command.opts().check) throw new BadInput('--check starts no run; give it in a shell');
    const overrides = { ...location, ...givenFlags(command, OptimizeFlags) };
    return fleetSettings(command.args[0] ?? '', overrides);
  }),
  usage: 'FLEET [flags]',
};

export const ticket: SlashCommand = {
  about: "start a ticket from a file, or an issue's number or URL",
  ...starting('ticket', addTicketOptions, (command, location) =>
    givenTicket(command, 'applied', location),
  ),
  usage: 'TICKET [flags]',
};

/** The job that the first word which is no flag or value stands for. */
function jobOf(words: string[]): Omit<SlashCommand, 'about'> {
  const parsed = () => sessionCommand('run', runCommand).parseOptions(words).operands;
  const [subject] = orElse(parsed, []);
  if (subject === undefined) return improve;
  if (/\.ya?ml$/i.test(subject)) return optimize;
  if (/\.(md|markdown)$/i.test(subject) || namesIssue(subject)) return ticket;
  throw new BadInput(
    `${oneLine(subject, 80)} is no fleet (.yaml), ticket (.md) or issue; to say what to improve, give --brief`,
  );
}

export const run: SlashCommand = {
  about: 'improve the repo, as cih run; or start a fleet.yaml, a ticket or an issue',
  ...improve,
  choices: (view, before) => orElse(() => jobOf(before), improve).choices?.(view, before) ?? [],
  run: (context, rest) => jobOf(wordsOf(rest)).run(context, rest),
};

export const resume: SlashCommand = {
  about: 'end a pause, or continue the run, with the flags of cih resume',
  ...withFlagsOf('resume', resumeCommand, async ({ attach, requireRun, signal }, command) => {
    const flags = command.opts();
    const named = flags.stateDir ?? flags.targetRepo;
    const stateDir = named ? await stateDirOf(flags) : requireRun().stateDir;
    const limits = givenFlags(command, JobLimits);
    const plan = await planResume(stateDir, limits, { say, signal });
    await (await attach(plan.config.state_dir)).carryOut(plan, flags);
  }),
};

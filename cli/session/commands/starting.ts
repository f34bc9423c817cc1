import type { Command } from 'commander';
import { claimRun } from '../../../client/claim.js';
import { planResume } from '../../../client/plan.js';
import { JobLimits } from '../../../schemas/jobs.js';
import { say } from '../../../system/terminal.js';
import { givenConfig } from '../../input/config.js';
import { givenFlags } from '../../input/options.js';
import { stateDirOf } from '../../input/state-dir.js';
import { register as resumeCommand } from '../../resume.js';
import { register as runCommand } from '../../run.js';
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

export const run: SlashCommand = {
  about: 'start a run or go on with one, with the flags of cih run',
  ...withFlagsOf('run', runCommand, async ({ attach, location }, command) => {
    const given = await givenConfig(command);
    const plan = await claimRun({ ...location, ...given }, { ...command.opts(), say });
    await (await attach(plan.config.state_dir)).carryOut(plan, command.opts());
  }),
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

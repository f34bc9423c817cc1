import { join, resolve } from 'node:path';
import { Type } from '@sinclair/typebox';
import { Argument, type Command } from 'commander';
import type { Job } from '../schemas/jobs.js';
import { SuiteSettings } from '../schemas/suite.js';
import { newRunId } from '../state/identity.js';
import { stateHome } from '../system/paths.js';
import { sha256 } from '../system/sha256.js';
import { say } from '../system/terminal.js';
import { assertWritable } from '../system/writable.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { JOBS } from './jobs.js';
import { addQuietOptions, type StartFlags, startJob } from './running/start.js';

interface Flags extends StartFlags {
  stateDir?: string;
}

const DemoFlags = Type.Pick(SuiteSettings, ['sandbox']);

export function register(command: Command): void {
  command
    .description('Run a job on a small bundled project, with recorded agents in place of a model.')
    .addArgument(new Argument('[job]', 'which job').choices(Object.keys(JOBS)).default('improve'))
    .option('--state-dir <dir>', 'the folder that holds the run; a new one if not given')
    .option('--json', 'print the result as JSON');
  addQuietOptions(addSchemaOptions(command, DemoFlags))
    .addHelpText('after', '\nExamples:\n  cih demo\n  cih demo optimize\n  cih demo ticket')
    .action(demo);
}

async function demo(job: Job, flags: Flags, command: Command): Promise<void> {
  const given = givenFlags(command, DemoFlags);
  const { stateDir } = flags;
  say('This is a demo with recorded agents: no model is called, and nothing is spent.');
  say(JOBS[job].demo.label);

  // The same state folder leads to the same repo, so that an interrupted demo can go on.
  const name = stateDir ? sha256(resolve(stateDir)).slice(0, 12) : newRunId();
  const folder = join(stateHome(), 'demos', name);
  assertWritable(folder, 'set XDG_STATE_HOME to a writable folder');
  const settings = await JOBS[job].demo.settings(folder, stateDir ?? join(folder, 'state'));
  await startJob({ ...settings, ...given }, flags);
}

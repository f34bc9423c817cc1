import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Type } from '@sinclair/typebox';
import { Argument, type Command } from 'commander';
import { quote } from 'shell-quote';
import { pythonWithPytest } from '../activities/demo/python.js';
import { ensureDemoRepo } from '../activities/demo/repo.js';
import { fleetSettings } from '../client/optimize.js';
import type { GivenSettings } from '../client/plan.js';
import { ticketSettings } from '../client/ticket.js';
import type { Job } from '../schemas/job.js';
import { SuiteSettings } from '../schemas/suite.js';
import { newRunId } from '../state/identity.js';
import { packageFile, stateHome } from '../system/paths.js';
import { sha256 } from '../system/sha256.js';
import { assertWritable } from '../system/writable.js';
import { addSchemaOptions, givenFlags } from './input/options.js';
import { addQuietOptions, runJob, type StartFlags } from './running/start.js';
import { say } from './terminal.js';

interface Flags extends StartFlags {
  stateDir?: string;
}

const DemoFlags = Type.Pick(SuiteSettings, ['sandbox']);

interface Demo {
  label: string;
  /** `folder` is the demo's own, for a repo. */
  settings(folder: string, state_dir: string): Promise<GivenSettings>;
}

const DEMOS: Record<Job, Demo> = {
  improve: {
    label:
      'Temporal, git, pytest and the gate are real. One of the four teams cheats; watch the gate.',
    settings: improveDemo,
  },
  optimize: {
    label:
      'Every candidate is really run and measured. One is fast and wrong; watch the evaluator.',
    settings: (_folder, state_dir) =>
      fleetSettings(packageFile('examples', 'optimize', 'prefix-sum', 'fleet.yaml'), { state_dir }),
  },
  ticket: {
    label:
      'The checks and both checkpoints are real, and the repo is a copy. The first try does not compile.',
    settings: ticketDemo,
  },
};

export function register(program: Command): void {
  const command = program
    .command('demo')
    .description('Run a job on a small bundled project, with recorded agents in place of a model.')
    .addArgument(new Argument('[job]', 'which job').choices(Object.keys(DEMOS)).default('improve'))
    .option('--state-dir <dir>', 'the folder that holds the run; a new one if not given')
    .option('--json', 'print the result as JSON');
  addQuietOptions(addSchemaOptions(command, DemoFlags))
    .addHelpText('after', '\nExamples:\n  cih demo\n  cih demo optimize\n  cih demo ticket')
    .action((job: Job, flags: Flags) => demo(job, flags, givenFlags(command, DemoFlags)));
}

async function demo(job: Job, flags: Flags, given: GivenSettings): Promise<void> {
  const { stateDir } = flags;
  say('This is a demo with recorded agents: no model is called, and nothing is spent.');
  say(DEMOS[job].label);

  // The same state folder leads to the same repo, so that an interrupted demo can go on.
  const name = stateDir ? sha256(resolve(stateDir)).slice(0, 12) : newRunId();
  const folder = join(stateHome(), 'demos', name);
  assertWritable(folder, 'set XDG_STATE_HOME to a writable folder');
  const settings = await DEMOS[job].settings(folder, stateDir ?? join(folder, 'state'));
  await runJob({ ...settings, ...given }, flags);
}

async function improveDemo(folder: string, state_dir: string): Promise<GivenSettings> {
  const python = await findPython();
  const repo = join(folder, 'billing');
  await ensureDemoRepo(repo, packageFile('examples', 'demo', 'project'));

  return {
    target_repo: repo,
    state_dir,
    mode: 'until-converged',
    agent: 'recorded',
    recording: packageFile('examples', 'demo', 'recording'),
    test_command: quote([python, '-m', 'pytest']),
    // A recording does no better the second time.
    exec_review_retries: 0,
    opportunity_max_attempts: 1,
    convergence_dry_streak: 1,
  };
}

async function ticketDemo(folder: string, state_dir: string): Promise<GivenSettings> {
  const example = (name: string): string => packageFile('examples', 'ticket', name);
  const repo = join(folder, 'project');
  await ensureDemoRepo(repo, example('project'));

  const settings = {
    target_repo: repo,
    state_dir,
    agent: 'recorded',
    recording: example('recording'),
  };
  const given = await ticketSettings(example('ticket.md'), { until: 'applied' }, settings);
  // The user's own `.env` has no say in a demo.
  return { ...given, env_file: null, mcp_servers: [] };
}

async function findPython(): Promise<string> {
  const registry = await mkdtemp(join(tmpdir(), 'cih-'));
  try {
    return await pythonWithPytest(say, { signal: new AbortController().signal, registry });
  } finally {
    await rm(registry, { recursive: true, force: true });
  }
}

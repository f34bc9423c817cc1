#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError } from 'commander';
import { Stalled } from '../client/errors.js';
import { BadInput, Damaged, isDiskFull, messageOf, Refusal } from '../schemas/errors.js';
import { packageFile } from '../system/paths.js';
import { whyUnsupported } from '../system/platform.js';
import { isInteractive, say } from '../system/terminal.js';
import { plain } from '../system/text.js';

// By default the heap may grow to four times what is live, which costs 200 MB on a repo of 50,000 files.
setFlagsFromString('--heap-growing-percent=25');

interface CommandModule {
  register(command: Command): void;
}

// Only the command that is asked for is loaded, so that `status` and `--help` stay quick.
const commands: Record<string, [summary: string, load: () => Promise<CommandModule>]> = {
  init: ['find how a repo is tested, and write its cih.yaml', () => import('./init.js')],
  run: ['improve a repo, or go on with an unfinished run', () => import('./run.js')],
  optimize: ["let coders compete to improve one program's score", () => import('./optimize.js')],
  ticket: ['take a ticket to reviewed changes', () => import('./ticket.js')],
  memory: ['learn from merged work, for tickets and audits', () => import('./memory.js')],
  demo: ['watch a job on a bundled project, with no model or key', () => import('./demo.js')],
  attach: ['watch and steer a run in the terminal', () => import('./attach.js')],
  status: ['show where a run stands', () => import('./status.js')],
  report: ["write a run's report, or a pull request description", () => import('./report.js')],
  review: ['go through the changes that wait for you', () => import('./review.js')],
  take: ['put changes on a new, tested branch', () => import('./take.js')],
  decline: ['say that a change is not wanted, and why', () => import('./decline.js')],
  logs: ['print what a run has done', () => import('./logs.js')],
  ledger: ["list a run's opportunities or candidates", () => import('./ledger.js')],
  champion: ["show or export an optimize run's best candidate", () => import('./champion.js')],
  approve: ["approve a ticket's plan or change", () => import('./approve.js')],
  reject: ['send it back with feedback', () => import('./reject.js')],
  steer: ['tell the agents something', () => import('./steer.js')],
  budget: ["change a run's limits", () => import('./budget.js')],
  pause: ['start no new agent call', () => import('./pause.js')],
  resume: ['continue a run', () => import('./resume.js')],
  stop: ['end a run, or cancel one team', () => import('./stop.js')],
  export: ['rebuild the state files from workflow history', () => import('./export.js')],
  runs: ['list runs, with their sizes', () => import('./runs.js')],
  clean: ['remove old runs', () => import('./clean.js')],
  ui: ["open Temporal's Web UI on a run", () => import('./ui.js')],
  worker: ['work for the runs on a Temporal cluster', () => import('./worker.js')],
  doctor: ['check the machine, the agents and the suite', () => import('./doctor.js')],
  verify: ['judge a change with the gate alone', () => import('./verify.js')],
  'install-skill': ['install the Claude Code skill', () => import('./install-skill.js')],
  'write-run-json': ['scope a run without starting it', () => import('./write-run-json.js')],
  agent: ['play the roles of a run with --agent external', () => import('./agent.js')],
};

async function buildProgram(args: string[]): Promise<Command> {
  const manifest = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const program = new Command('cih')
    .description(manifest.description)
    .version(manifest.version)
    .addHelpText(
      'after',
      '\nExamples:\n  cih demo\n  cih run --mode until-converged --budget-usd 20\n  cih run --help',
    )
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();

  const asked = args[0] === 'help' ? args[1] : args[0];
  for (const [name, [summary, load]] of Object.entries(commands)) {
    const command = program.command(name).summary(summary);
    if (name === asked) (await load()).register(command);
  }
  return program;
}

function reportError(error: string): void {
  say(`cih: ${error}`);
  // Only a detached command has this channel. The process that started it may have exited.
  process.send?.(plain(error), () => {});
}

function exitStatusFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;

  if (isDiskFull(error)) {
    reportError(`the disk is full (${messageOf(error)}); free some space, and repeat the command`);
    return 3;
  }

  const expected = error instanceof BadInput || error instanceof Refusal;
  const showStack = !expected && process.env.CIH_DEBUG && error instanceof Error;
  reportError((showStack && error.stack) || messageOf(error));
  if (error instanceof Damaged || error instanceof Stalled) return 3;
  return error instanceof BadInput ? 2 : 1;
}

// A reader that leaves early, such as `head`, must not end a run.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});

try {
  const unsupported = whyUnsupported(process.platform);
  if (unsupported) throw new BadInput(unsupported);

  const given = process.argv.slice(2);
  const bare = isInteractive(process.stdin, process.stdout) ? 'attach' : '--help';
  const args = given.length > 0 ? given : [bare];
  const program = await buildProgram(args);
  await program.parseAsync(args, { from: 'user' });
} catch (error) {
  process.exitCode = exitStatusFor(error);
}

// A connection to a dead server can keep the process alive long after its work is done.
const flushed = (stream: NodeJS.WriteStream) => new Promise((done) => stream.write('', done));
await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
process.exit();

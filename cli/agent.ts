import { text as readAll } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { readUserText } from '../config/user-file.js';
import { hasExternalAgent } from '../rules/role-agents.js';
import { BadInput } from '../schemas/errors.js';
import { readIdentity } from '../state/identity.js';
import { readView } from '../state/journal.js';
import { scopedStatus } from '../state/scoped.js';
import { print, printJson, printJsonOrText } from '../system/terminal.js';
import { describeState, type Status, statusOf } from '../views/status.js';
import { answerCall, type Outcome } from './external/done.js';
import { awaitStart, next } from './external/next.js';
import type { OpenCall } from './external/open-calls.js';
import { OwnerSupervisor, waitsForPerson } from './external/owner.js';
import { repeated } from './input/repeated.js';
import { runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';
import { printStatus } from './output/result.js';
import { scopedRun } from './output/scoped.js';

interface NextFlags extends StateDirFlags {
  wait: number;
  workingOn?: string[];
  short?: boolean;
}

interface DoneFlags extends StateDirFlags {
  answer?: string;
  answerFile?: string;
}

const OUTCOMES: Record<Outcome, string> = {
  accepted: 'The answer is accepted.',
  already_answered: 'The call has its answer already, and that one stands.',
  withdrawn: 'The run no longer needs this call.',
};

function seconds(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds, 0 or more.');
}

export function register(agent: Command): void {
  agent
    .description('Play the roles of a run with --agent external.')
    .addHelpText('after', '\nExample:\n  cih agent next --json');

  const description = 'Hand out the calls that have no answer yet.';
  runCommand(agent.command('next'), description, 'cih agent next --json')
    .option('--wait <seconds>', 'how long to wait if none is ready', seconds, 60)
    .option(
      '--working-on <id>',
      'leave out this call, which you are working on (may be repeated)',
      repeated,
    )
    .option('--json', "print the calls and the run's status as JSON")
    .option('--short', 'leave the prompt, input and schema out of the JSON; prompt_file has them')
    .action(printNext);

  const example = `cih agent done iter-001.teams.a.3-executor --answer '{"summary": "Fixed."}'`;
  runCommand(agent.command('done'), "Take a call's answer, as JSON on stdin or in a flag.", example)
    .argument('<id>', 'the call, as cih agent next names it')
    .addOption(new Option('--answer <json>', 'the answer').conflicts('answerFile'))
    .option('--answer-file <file>', 'a file that holds the answer')
    .option('--json', 'print the outcome as JSON')
    .action(takeAnswer);
}

/** The status of the folder's run before its first event. Throws if no role is external. */
async function externalRun(stateDir: string): Promise<Status> {
  const identity = await readIdentity(stateDir);
  const run = identity
    ? { config: identity.config, status: scopedStatus(identity.config, identity.run_id) }
    : await scopedRun(stateDir);
  const wayOut = 'scope one with cih write-run-json --agent external';
  if (!run) throw new BadInput(`${stateDir} holds no run; ${wayOut}`);

  const config = (await readView(stateDir))?.config ?? run.config;
  if (hasExternalAgent(config)) return run.status;
  throw new BadInput(`the run in ${stateDir} has no external agent; ${wayOut}`);
}

function shortened({ prompt, input, answer_schema, ...rest }: OpenCall): object {
  return rest;
}

async function printNext(flags: NextFlags): Promise<void> {
  const stateDir = await stateDirOf(flags);
  await awaitStart(stateDir, flags.wait);
  const before = await externalRun(stateDir);
  const asked = { waitSeconds: flags.wait, workingOn: flags.workingOn ?? [] };
  const { view, ended, calls } = await next(stateDir, asked);

  if (flags.json) {
    // Until its files are exported, a run is in progress to a host that loops on the status.
    const status = view ? statusOf(stateDir, view) : before;
    const shown = flags.short ? calls.map(shortened) : calls;
    printJson({ ended, calls: shown, ...status, ...(!ended && { status: 'in_progress' }) });
  } else if (calls.length > 0) {
    for (const { id, role, workspace, prompt_file } of calls) {
      print(`${id}\n  role:      ${role}\n  workspace: ${workspace}\n  prompt:    ${prompt_file}`);
    }
  } else if (view && ended) {
    printStatus(stateDir, view, false);
  } else {
    print(`No call is ready. ${view ? describeState(view) : 'Starting.'}`);
  }

  if (ended && view?.status === 'failed') process.exitCode = 1;
  else if (calls.length === 0 && waitsForPerson(view)) process.exitCode = 3;
}

async function answerText({ answer, answerFile }: DoneFlags): Promise<string> {
  if (answer !== undefined) return answer;
  if (answerFile !== undefined && answerFile !== '-') return readUserText(answerFile);
  if (!process.stdin.isTTY) return readAll(process.stdin);
  throw new BadInput('give the answer on stdin, or with --answer or --answer-file');
}

async function takeAnswer(id: string, flags: DoneFlags): Promise<void> {
  const stateDir = await stateDirOf(flags);
  await externalRun(stateDir);
  const text = await answerText(flags);
  const outcome = await answerCall(stateDir, await readView(stateDir), id, text);

  await new OwnerSupervisor(stateDir).ensure();
  printJsonOrText(flags.json, { id, outcome }, OUTCOMES[outcome]);
}

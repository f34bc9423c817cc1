import type { AgentSettings } from '../../../schemas/agent-settings.js';
import type { Cost } from '../../../schemas/call.js';
import { BadInput } from '../../../schemas/errors.js';
import { onPath } from '../../../system/on-path.js';
import type { Environment } from '../../process/environment.js';
import type { ProcessResult } from '../../process/run.js';
import type { Scope } from '../../process/scope.js';
import { type Adapter, type AgentChoice, type AgentRequest, FREE, type Reply } from '../adapter.js';
import { tailOf } from '../excerpt.js';
import { type SandboxNeeds, startAgent } from '../start.js';
import { outcomeOfExit } from './exit.js';

/** Reads the events that a CLI prints, one a line. */
export interface EventReader {
  /** Returns what the agent is doing now, if the line shows it. */
  read(line: string): string | null;
  /** Null until the CLI has said how the call ended. The result of its process may add to that. */
  reply(ran?: ProcessResult): Reply | null;
}

export interface CliLaunch {
  argv: string[];
  env: Environment;
  needs: SandboxNeeds;
  /** Where it starts, if not in the workspace. */
  cwd?: string;
  /** What goes to stdin, if not the prompt as it is. */
  input?: string;
}

export interface VendorCli extends Pick<Adapter, 'capped' | 'check'> {
  name: string;
  launch(request: AgentRequest, scope: Scope): Promise<CliLaunch>;
  eventReader(choice: AgentChoice): Promise<EventReader>;
}

export function adapterOf(cli: VendorCli): Adapter {
  return {
    capped: cli.capped,
    check: cli.check,
    ask: (request, scope) => ask(cli, request, scope),
    async recover(stdout, choice) {
      const reader = await cli.eventReader(choice);
      for (const line of stdout.split('\n')) reader.read(line);
      const reply = reader.reply();
      // It may have failed only because the worker died.
      return reply?.kind === 'failed' ? { kind: 'interrupted', cost: reply.cost } : reply;
    },
  };
}

async function ask(cli: VendorCli, request: AgentRequest, scope: Scope): Promise<Reply> {
  const { settings } = request;
  if (cli.capped && request.budgetUsd <= 0) return { kind: 'capped', cost: FREE };

  const launch = await cli.launch(request, scope).catch((error: unknown) => {
    if (!scope.signal.aborted) throw error;
  });
  if (!launch) return { kind: 'interrupted', cost: FREE };

  const reader = await cli.eventReader(request);
  const finished = new AbortController();
  const onLine = (line: string): void => {
    request.transcribe(line);
    request.show(reader.read(line) ?? '');
    // The CLI may never exit.
    if (reader.reply()) finished.abort();
  };

  const ran = await startAgent(
    request,
    {
      input: request.prompt,
      cwd: request.workspace.cwd,
      ...launch,
      timeoutSeconds: settings.agent_timeout,
      idleSeconds: settings.agent_idle_timeout,
      stop: finished.signal,
      // On SIGINT a CLI may still print a result, with the cost so far.
      graceSeconds: 5,
      spool: request.spool,
      onLine,
    },
    scope,
  );
  if (ran.stderr) request.transcribe(`[stderr]\n${ran.stderr}`);

  const reply = reader.reply(ran);
  const cutShort = ['timeout', 'idle', 'aborted'].includes(ran.ending);
  if (reply && !(cutShort && reply.kind === 'failed')) return reply;

  // A CLI announces itself before its first request, so with no output nothing was spent.
  const cost: Cost = reply?.cost ?? (ran.stdout === '' ? FREE : { kind: 'lost' });
  return { ...outcomeOfExit(cli.name, { ...ran, stdout: '' }, request), cost };
}

/** Runs a CLI as a call would, in the sandbox, but for a question that costs nothing. */
export async function probe(
  settings: AgentSettings,
  launch: CliLaunch,
  scope: Scope,
): Promise<ProcessResult> {
  const ran = await startAgent({ settings }, { ...launch, cwd: '/', timeoutSeconds: 120 }, scope);
  scope.signal.throwIfAborted();
  return ran;
}

export interface Product {
  name: string;
  program: string;
  npmPackage: string;
  testedVersion: string;
  /** The flags whose absence marks a version as too old. */
  neededFlags: string[];
}

/** Judges a CLI by its help. Throws BadInput if it is missing, broken or too old. */
export async function assertUsable(
  { name, program, npmPackage, testedVersion, neededFlags }: Product,
  askForHelp: () => Promise<ProcessResult>,
): Promise<void> {
  const install = `\`npm install -g ${npmPackage}\``;

  const help = (await onPath(program, process.env)) ? await askForHelp() : null;
  if (help?.exitCode !== 0) {
    const cause = help ? `fails: ${tailOf(help.stderr)}` : 'is not on PATH';
    throw new BadInput(
      `${name} (\`${program}\`) ${cause}; install it with ${install}, or choose another agent with --agent`,
    );
  }
  const missing = neededFlags.filter((flag) => !help.stdout.includes(flag));
  if (missing.length > 0) {
    throw new BadInput(
      `this ${name} has no ${missing.join(', ')}; update it to ${testedVersion} or later, as with ${install}`,
    );
  }
}

/** The opening of the sentence that says who works and who pays. */
export function withModel(name: string, { model }: AgentSettings): string {
  return model ? `${name} with the model ${model}.` : `${name}.`;
}

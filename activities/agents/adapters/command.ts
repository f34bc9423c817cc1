import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parse, quote } from 'shell-quote';
import { tailOf } from '../../../rules/text.js';
import type { AgentSettings } from '../../../schemas/agent-settings.js';
import { BadInput } from '../../../schemas/errors.js';
import { onPath } from '../../../system/on-path.js';
import { childEnvironment } from '../../process/environment.js';
import { realPython } from '../../process/real-python.js';
import { type ProcessResult, shell, wasKilled } from '../../process/run.js';
import type { Scope } from '../../process/scope.js';
import { SPOOL_KEEPS } from '../../process/spool.js';
import {
  type Adapter,
  type AgentChoice,
  type AgentOutcome,
  type AgentRequest,
  FLAG_NAMES,
  type Reply,
} from '../adapter.js';
import { checkAnswer, LARGEST_ANSWER_KB } from '../answer.js';
import { pathWithProjectLast, runProbe, startAgent } from '../start.js';
import { printedApiError } from './claude/failure.js';
import { CLAUDE } from './claude/invocation.js';
import { commandOf } from './cli-command.js';
import { CODEX } from './codex/invocation.js';
import { watchForFinalAnswer } from './final-answer.js';
import { GEMINI } from './gemini/invocation.js';
import { type JsonObject, lastObject } from './last-object.js';
import { outcomeOfExit } from './outcomes.js';
import { printedCost, printedTrouble } from './printed.js';

/** Any program as an agent, through `--agent-command`. */
export const command: Adapter = { capped: false, check, ask, recover };

function commandLine(settings: AgentSettings): string {
  if (settings.agent_command) return settings.agent_command;
  throw new BadInput('the command agent has no command to run; give one with --agent-command');
}

async function check(settings: AgentSettings, scope: Scope, names = FLAG_NAMES): Promise<string> {
  const line = commandLine(settings);
  const probe = async (...argv: string[]): Promise<ProcessResult> => {
    const spec = { argv, env: childEnvironment(), timeoutSeconds: 60 };
    const ran = await runProbe(settings, spec, scope);
    if (wasKilled(ran)) throw new Error('the check of --agent-command was killed');
    return ran;
  };

  const syntax = await probe('/bin/sh', '-n', '-c', line);
  if (syntax.exitCode !== 0) {
    throw new BadInput(`${names.command} is not valid shell: ${tailOf(syntax.stderr)}`);
  }

  const program = programOf(line);
  if (program) {
    const lookUp = program.startsWith('/') ? 'test -f "$1" -a -x "$1"' : 'command -v "$1"';
    if ((await probe(...shell(lookUp), 'cih', program)).exitCode !== 0) {
      throw new BadInput(
        `${names.command} starts with ${program}, which is not found or not executable; ` +
          'install it or give its full path',
      );
    }
  }
  return 'your command. Only the costs that it reports count against the budget.';
}

/** The program that a command starts, if that can be told before there is a workspace. */
function programOf(line: string): string | null {
  const plainStart = /^\s*('[^']*'|"[^"$`]*"|[\w./+-]+)(\s+(?!\()|$)/.exec(line)?.[1];
  const [word] = parse(plainStart ?? '');
  if (typeof word !== 'string') return null;
  return word.startsWith('/') || !word.includes('/') ? word : null;
}

function withPromptFile(line: string, path: string): string {
  // A plain path is right inside any quotes; another brings its own in place of the user's.
  if (/^[\w./-]+$/.test(path)) return line.replaceAll('{prompt_file}', path);
  return line.replace(/(["']?)\{prompt_file\}\1/g, () => quote([path]));
}

/**
 * A coder must be able to run its candidate, so the problem's programs come first on its PATH. Its
 * own program, and that one's interpreter, are still the user's.
 */
async function launchOf(
  request: AgentRequest,
  line: string,
  scope: Scope,
): Promise<{ line: string; PATH: string }> {
  const { PATH } = request.env;
  if (!request.writesCandidates || !PATH) return { line, PATH: pathWithProjectLast(request) };

  const start = /^\s*(?:\w+=[^\s'"]*\s+)*/.exec(line)?.[0] ?? '';
  const rest = line.slice(start.length);
  const program = programOf(rest);
  if (!program || !(await onPath(program, process.env))) return { line, PATH };
  const words = await commandOf(program);
  // What nothing shadows stays as typed, as it may be one of the shell's own commands.
  if (words.join(' ') === (await onPath(program, { PATH }))) return { line, PATH };

  // pyenv's shim would put its own Python before the problem's again.
  const shim = words.find((word) => /\/shims\/python[\d.]*$/.test(word));
  const python = shim && (await realPython(shim, '/', scope));
  const own = quote(python ? [python, ...words.slice(words.indexOf(shim) + 1)] : words);
  return { line: start + rest.replace(/^('[^']*'|"[^"]*"|\S+)/, () => own), PATH };
}

async function ask(request: AgentRequest, scope: Scope): Promise<Reply> {
  const { settings, scratch } = request;
  const line = commandLine(settings);
  const writeScratch = async (name: string, content: string): Promise<string> => {
    await writeFile(join(scratch, name), content);
    return join(scratch, name);
  };

  const program = basename(programOf(line) ?? '');
  const answered = new AbortController();
  const launch = await launchOf(request, line, scope);
  const spec = {
    argv: shell(withPromptFile(launch.line, await writeScratch('prompt.md', request.prompt))),
    cwd: request.workspace.cwd,
    env: {
      ...childEnvironment(),
      PATH: launch.PATH,
      CIH_ROLE: request.role,
      CIH_SCHEMA_FILE: await writeScratch('schema', JSON.stringify(request.schema)),
      CIH_INPUT_FILE: await writeScratch('input', JSON.stringify(request.facts)),
      CIH_BUDGET_USD: String(request.budgetUsd),
      ...(request.trial && { CIH_TRIAL_COMMAND: request.trial.command }),
      ...(settings.model && { CIH_MODEL: settings.model }),
      ...(settings.effort && { CIH_EFFORT: settings.effort }),
    },
    input: line.includes('{prompt_file}') ? '' : request.prompt,
    timeoutSeconds: settings.agent_timeout,
    // A command that is a vendor's CLI must be able to keep its login fresh in the sandbox.
    needs: [CLAUDE, CODEX, GEMINI].find((cli) => cli.program === program)?.needs(),
    graceSeconds: 2,
    stop: answered.signal,
    spool: request.spool,
    tailBytes: SPOOL_KEEPS,
    onLine(printed: string): void {
      request.transcribe(printed);
      request.show(printed);
    },
  };
  const unwatch = watchForFinalAnswer(request.spool, request.role, () => answered.abort());
  const ran = await startAgent(request, spec, scope).finally(unwatch);
  if (ran.stderr) request.transcribe(`[stderr]\n${ran.stderr}`);

  const printed = lastObject(ran.stdout);
  const outcome = troubleIn(printed) ?? readOutcome(request, ran, printed);
  const cutShort = ran.ending !== 'exited' || ran.signal !== null || wasKilled(ran);
  const lost = cutShort && (outcome.kind === 'failed' || outcome.kind === 'interrupted');
  return { ...outcome, cost: printedCost(printed) ?? { kind: lost ? 'lost' : 'unpriced' } };
}

async function recover(stdout: string, choice: AgentChoice): Promise<Reply | null> {
  const printed = lastObject(stdout.slice(-SPOOL_KEEPS));
  const cost = printedCost(printed) ?? { kind: 'unpriced' };
  if (checkAnswer(choice.role, printed).valid) return { kind: 'answered', answer: printed, cost };

  const trouble = troubleIn(printed);
  if (trouble) return { ...trouble, cost };
  // A coder need give no answer, so its bill is the sign that it is done.
  const isDone = choice.writesCandidates && cost.kind === 'billed';
  return isDone ? { kind: 'answered', answer: printed, cost } : null;
}

function troubleIn(printed: JsonObject | null): AgentOutcome | null {
  return printedTrouble(printed) ?? printedApiError(printed);
}

/** Claude Code wraps its last message in `result`. It tells the fleet what a coder tried. */
function unwrapped(printed: JsonObject): JsonObject {
  const { result, summary } = printed;
  if (summary !== undefined || typeof result !== 'string') return printed;
  return { summary: lastObject(result)?.summary ?? result };
}

function readOutcome(
  request: AgentRequest,
  ran: ProcessResult,
  printed: JsonObject | null,
): AgentOutcome {
  if (ran.ending === 'exited' && ran.exitCode === 0) {
    const answer = printed && request.writesCandidates ? unwrapped(printed) : printed;
    if (answer) return { kind: 'answered', answer };
    if (Buffer.byteLength(ran.stdout) >= SPOOL_KEEPS && ran.stdout.trimEnd().endsWith('}')) {
      const detail = `the answer is too long to read; shorten it to ${LARGEST_ANSWER_KB} KB or less`;
      return { kind: 'invalid', detail };
    }
    const words = tailOf(ran.stdout) || '(nothing)';
    return { kind: 'invalid', detail: `no JSON object was printed; stdout ended with: ${words}` };
  }

  // It gave a whole answer, and then did not exit or was killed.
  const killed = ran.signal !== null || wasKilled(ran);
  if ((ran.ending !== 'exited' || killed) && checkAnswer(request.role, printed).valid) {
    return { kind: 'answered', answer: printed };
  }
  const outcome = outcomeOfExit('the agent command', ran, request);
  // One coder's broken script must not hold up the others; the watchdog will end it.
  const blocksFleet = request.writesCandidates && outcome.kind === 'blocked';
  return blocksFleet ? { kind: 'failed', detail: outcome.detail } : outcome;
}

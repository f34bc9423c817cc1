import type { Role } from '../../schemas/answers.js';
import type { AgentCheck } from '../../schemas/call.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { TicketConfig } from '../../schemas/ticket/config.js';
import type { Unrunnable } from '../../schemas/verdict.js';
import { oneLine } from '../../system/text.js';
import { checkAgents } from '../agents/check.js';
import { preflight } from '../gate/preflight.js';
import { ensureClone } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { compileCheck } from './compile.js';
import { detectCompileCommand } from './compile-detect.js';

export interface TicketReady extends AgentCheck {
  kind: 'ready';
  /** Empty if the repo has no suite that the gate can run. */
  testCommand: string;
  compileCommand: string | null;
}

export async function prepareTicket(
  run: RunInfo<TicketConfig>,
  scope: Scope,
): Promise<TicketReady | Unrunnable> {
  const { config, base: commit } = run;
  const project = projectOf(run);
  const roles: Role[] | undefined = config.until === 'research' ? ['researcher'] : undefined;
  const agents = await checkAgents({ settings: config, roles }, scope);
  await ensureClone(project, [commit], scope);

  const ready: TicketReady = { kind: 'ready', ...agents, testCommand: '', compileCommand: null };
  if (config.until === 'research') return ready;

  const command = config.compile_command ?? (await detectCompileCommand(config.target_repo));
  if (command === null) {
    ready.notes.push('There is no compile check; name one with --compile-command.');
  } else {
    const check = { project, name: 'ticket/compile', commit, command };
    const compiled = await compileCheck(check, scope);
    if (compiled.kind === 'unrunnable') return compiled;
    ready.notes.push(`Compile check: ${command}`);
    if (compiled.kind === 'failed') {
      ready.notes.push(
        `It fails already, so only new errors count against a change. To repair it, install the project's packages, or give another with cih resume --compile-command. It prints: ${oneLine(compiled.errors, 400)}`,
      );
    }
    ready.compileCommand = command;
  }

  const suite = await preflight({ project, commit }, scope);
  if (suite.kind === 'ready') {
    ready.testCommand = suite.test_command;
    ready.notes.push(`Baseline: ${suite.summary}`, ...suite.warnings);
  } else if (config.test_command !== null || config.tdd_adapter !== null) {
    return suite;
  } else {
    ready.notes.push(`There will be no verdict of the gate: ${oneLine(suite.cause, 400)}`);
  }
  return ready;
}

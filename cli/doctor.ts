import { type Static, Type } from '@sinclair/typebox';
import type { Command } from 'commander';
import type { Scope } from '../activities/process/scope.js';
import { roleAgents } from '../rules/role-agents.js';
import { userPrices } from '../rules/token-prices.js';
import { AgentSettings } from '../schemas/agent-settings.js';
import { OrNull } from '../schemas/parts.js';
import { SuiteSettings } from '../schemas/suite.js';
import { examineAgents } from './doctor/agents.js';
import type { Diagnosis } from './doctor/diagnosis.js';
import { examineGit, examineSandbox, examineTemporal } from './doctor/machine.js';
import { examineSuite } from './doctor/suite.js';
import { addSchemaOptions, givenFlags, valuesFrom } from './input/options.js';
import { inScratchState } from './running/scratch-state.js';
import { print, printJson } from './terminal.js';

const Options = Type.Object({
  target_repo: OrNull(Type.String({ minLength: 1 }), {
    default: null,
    description: 'the repo or package; the current one if not given',
  }),
  ...AgentSettings.properties,
  ...SuiteSettings.properties,
  json: Type.Boolean({ default: false, description: 'print the findings as JSON' }),
});
type Options = Static<typeof Options>;

async function examine(
  { target_repo, json: _, ...settings }: Options,
  namedAgent: boolean,
  stateDir: string,
  scope: Scope,
): Promise<Diagnosis[]> {
  const git = await examineGit();
  const sandbox = await examineSandbox(settings.sandbox);
  const machine = [git, await examineTemporal(), sandbox];
  // Without the sandbox that is required, nothing may be started.
  if (sandbox.status === 'failed') return machine;

  const suite =
    git.status === 'ok' ? await examineSuite(target_repo, { stateDir, settings }, scope) : [];
  return [...machine, ...(await examineAgents(settings, namedAgent, scope)), ...suite];
}

function formatDiagnoses(diagnoses: Diagnosis[], ok: boolean): string {
  const lines = diagnoses.map(({ status, name, detail }) => {
    const prefix = status.padEnd(9) + name.padEnd(10);
    return prefix + detail.replaceAll('\n', `\n${' '.repeat(prefix.length)}`);
  });
  return [...lines, '', ok ? 'No check failed.' : 'A run cannot start.'].join('\n');
}

async function run(command: Command): Promise<void> {
  const options = valuesFrom(command, Options);
  const namedAgent = 'agent' in givenFlags(command, Options);
  // A bad entry is refused before the suite is run.
  roleAgents(options);
  userPrices(options.model_prices);

  await inScratchState('doctor', async (stateDir, scope) => {
    const checks = await examine(options, namedAgent, stateDir, scope);
    const ok = checks.every(({ status }) => status !== 'failed');
    if (options.json) printJson({ ok, checks });
    else print(formatDiagnoses(checks, ok));
    process.exitCode = ok ? 0 : 1;
  });
}

export function register(program: Command): void {
  const command = program
    .command('doctor')
    .description(
      "Check the machine, the agents and the target's suite. Nothing is spent or changed.",
    );
  addSchemaOptions(command, Options)
    .addHelpText('after', '\nExample:\n  cih doctor --target-repo ../shop')
    .action(() => run(command));
}

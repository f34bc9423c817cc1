import { adapterFor, VENDOR_CLIS } from '../../activities/agents/adapters/index.js';
import { preflight } from '../../activities/gate/preflight.js';
import { PROVERS } from '../../activities/gate/proofs/index.js';
import { ensureClone, inspectTarget } from '../../activities/git/index.js';
import { gitVersion } from '../../activities/git/target.js';
import type { Scope } from '../../activities/process/scope.js';
import {
  type SandboxMode,
  sandboxFor,
  sandboxWarnings,
} from '../../activities/sandbox/available.js';
import { agentGroups, roleAgents } from '../../rules/role-agents.js';
import type { AgentSettings } from '../../schemas/agent-settings.js';
import { BadInput } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import type { ProofKind } from '../../schemas/verdict.js';
import { say } from '../../system/terminal.js';
import { installedTemporal } from '../../workers/server/program.js';

const DIRTY = 'Uncommitted work is left out, here and in a run.';

export interface Diagnosis {
  name: string;
  /** Only `failed` keeps a run from starting. */
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

/** Runs a check that returns its detail, or throws BadInput. */
async function diagnose(
  name: string,
  check: () => Promise<string>,
  otherwise: Diagnosis['status'] = 'failed',
): Promise<Diagnosis> {
  try {
    return { name, status: 'ok', detail: await check() };
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    return { name, status: otherwise, detail: error.message };
  }
}

async function examineTemporal(): Promise<Diagnosis> {
  const path = await installedTemporal();
  if (path) return { name: 'temporal', status: 'ok', detail: path };
  const detail = 'not installed; the first run installs it, unless --address names a server';
  return { name: 'temporal', status: 'warning', detail };
}

async function examineSandbox(mode: SandboxMode): Promise<Diagnosis> {
  const found = await diagnose('sandbox', async () => (await sandboxFor(mode)).kind);
  if (found.status === 'failed') return found;
  const warnings = mode === 'off' ? ['turned off'] : await sandboxWarnings(mode);
  return warnings.length > 0 ? { ...found, status: 'warning', detail: warnings.join('\n') } : found;
}

/** The agents that the run would use, then the vendors' other CLIs. */
async function examineAgents(
  settings: AgentSettings,
  namedAgent: boolean,
  scope: Scope,
): Promise<Diagnosis[]> {
  const used = agentGroups(settings).map((group) => group.settings);
  const others = VENDOR_CLIS.filter((agent) => !used.some((own) => own.agent === agent));
  const chosen = ({ agent }: AgentSettings): boolean =>
    namedAgent || agent !== 'claude' || roleAgents(settings).some((each) => each.agent === agent);

  const examine = async (own: AgentSettings, needed: boolean): Promise<Diagnosis> => {
    const adapter = adapterFor(own);
    const found = await diagnose(
      own.agent,
      () => adapter.check(own, scope),
      needed ? 'failed' : 'warning',
    );
    const warning = found.status === 'ok' && (await adapter.warning?.(own, scope));
    return warning ? { ...found, status: 'warning', detail: `${found.detail} ${warning}` } : found;
  };

  const diagnoses: Diagnosis[] = [];
  for (const own of used) {
    const found = await examine(own, chosen(own));
    const note =
      found.status === 'ok' || chosen(own)
        ? ''
        : '\ncih run uses it, unless you name another agent.';
    diagnoses.push({ ...found, detail: found.detail + note });
  }
  for (const agent of others) {
    diagnoses.push(await examine({ ...settings, agent, model: null }, false));
  }
  return diagnoses;
}

function proofsText(suite: string, possible: ProofKind[]): string {
  const others = (Object.keys(PROVERS) as ProofKind[]).filter((proof) => !possible.includes(proof));
  const named = others.map((proof) => (proof === 'perf' ? 'perf (give a bench_command)' : proof));
  return `${suite}: ${possible.join(', ')}${others.length > 0 ? `; not ${named.join(', ')}` : ''}`;
}

/** The gate's preflight on the target's last commit. `path` is null for the current folder. */
async function examineSuite(
  path: string | null,
  config: Omit<Project, 'target'>,
  scope: Scope,
): Promise<Diagnosis[]> {
  const inspected = await inspectTarget(path ?? '.').catch((error: unknown) => {
    // Outside a repo, the other diagnoses are still worth having.
    if (path === null && error instanceof BadInput) return error;
    throw error;
  });
  if (inspected instanceof BadInput) {
    return [{ name: 'suite', status: 'failed', detail: inspected.message }];
  }

  const { target, head, dirty } = inspected;
  const project = { ...config, target };
  say(`Running the suite of ${target.root} in a copy.`);
  await ensureClone(project, [head], scope);
  const suite = await preflight({ project, commit: head }, scope);
  if (suite.kind === 'unrunnable')
    return [{ name: 'suite', status: 'failed', detail: suite.cause }];

  const warnings = [...suite.warnings, ...(dirty ? [DIRTY] : [])];
  return [
    { name: 'suite', status: 'ok', detail: `${suite.summary}, with ${suite.test_command}` },
    ...Object.entries(suite.proofs).map(
      ([name, proofs]): Diagnosis => ({
        name: 'proofs',
        status: 'ok',
        detail: proofsText(name, proofs),
      }),
    ),
    ...warnings.map((detail): Diagnosis => ({ name: 'suite', status: 'warning', detail })),
  ];
}

export async function examine(
  path: string | null,
  config: Omit<Project, 'target'> & { settings: AgentSettings },
  namedAgent: boolean,
  scope: Scope,
): Promise<Diagnosis[]> {
  const { settings } = config;
  const git = await diagnose('git', async () => `version ${await gitVersion()}`);
  const sandbox = await examineSandbox(settings.sandbox);
  const machine = [git, await examineTemporal(), sandbox];
  // Without the sandbox that is required, nothing may be started.
  if (sandbox.status === 'failed') return machine;

  const suite = git.status === 'ok' ? await examineSuite(path, config, scope) : [];
  return [...machine, ...(await examineAgents(settings, namedAgent, scope)), ...suite];
}

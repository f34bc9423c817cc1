import { existsSync } from 'node:fs';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheHome, realPath } from '../../system/paths.js';
import { removeTree } from '../git/folders.js';
import { type ProcessResult, type ProcessSpec, runProcess } from '../process/run.js';
import type { Scope } from '../process/scope.js';
import { type Sandbox, type SandboxMode, sandboxFor } from './available.js';
import {
  bubblewrapArguments,
  IGNORE_SIGINT,
  mountSourceVanished,
  withSignal,
} from './bubblewrap.js';
import { forInstalling, goChecksums, provideCaches } from './caches.js';
import { forAgents, forTests } from './credentials.js';
import { type Confinement, layoutFor } from './layout.js';
import { redactorFor } from './redact.js';
import { allow, inOrder, type Rule } from './rules.js';
import { SANDBOX_EXEC, seatbeltArguments } from './seatbelt.js';
import { tmpAccess } from './tmp.js';

export interface ConfinedSpec extends ProcessSpec, Confinement {
  sandbox: SandboxMode;
  /** A temporary folder that `rules` make writable. A new one is made if not given. */
  temporary?: string;
  /** Set to the temporary folder, as TMPDIR is. */
  temporaryVariables?: string[];
}

type RealSandbox = Exclude<Sandbox, { kind: 'none' }>;

const MOUNT_TRIES = 3;

const REFUSED_WRITE = /read-only file system|EROFS/i;
const WRITE_HINT =
  'cih: the sandbox refuses writes outside the workspace; the user can list a folder in CIH_SANDBOX_WRITABLE\n';

/** As `runProcess`, for what is not trusted: confined, without credentials, its output redacted. */
export async function runConfined(spec: ConfinedSpec, scope: Scope): Promise<ProcessResult> {
  const sandbox = await sandboxFor(spec.sandbox);
  const redact = redactorFor(spec.place?.project);
  const temporary = spec.temporary ?? realPath(await mkdtemp(join(tmpdir(), 'cih-tmp-')));
  const { onLine, temporaryVariables = [] } = spec;
  const tmpVariables = ['TMPDIR', ...temporaryVariables].map((name) => [name, temporary]);
  const prepared = {
    ...spec,
    env: {
      ...(spec.who === 'agent' ? forAgents : forTests)(spec.env),
      ...Object.fromEntries(tmpVariables),
    },
    ownFolder: spec.temporary ? undefined : temporary,
    onLine: onLine && ((line: string) => onLine(redact(line))),
  };

  try {
    if (sandbox.kind === 'none') return redact(await runProcess(prepared, scope));

    const own = spec.temporary ? [] : allow('write', [temporary]);
    const rules = [...layoutFor(spec), ...own];
    const ran = await runInside(sandbox, { ...prepared, temporary, rules }, scope);
    return redact(withWriteHint(ran, spec));
  } finally {
    if (!spec.temporary) await removeTree(temporary);
  }
}

/** A program that works in the user's own shell would otherwise fail here for no visible reason. */
function withWriteHint(ran: ProcessResult, { who }: Confinement): ProcessResult {
  // An agent's stdout also shows errors that it recovered from.
  const output = who === 'agent' ? ran.stderr : ran.stdout + ran.stderr;
  if (!ran.exitCode || !REFUSED_WRITE.test(output)) return ran;
  return { ...ran, stderr: `${ran.stderr.trimEnd()}\n${WRITE_HINT}` };
}

async function runInside(
  sandbox: RealSandbox,
  spec: ConfinedSpec & { temporary: string; rules: Rule[] },
  scope: Scope,
): Promise<ProcessResult> {
  // Agents and tests have a cache each, so that an agent cannot prepare what the gate will run.
  const caches = join(cacheHome(), 'sandbox', spec.who === 'agent' ? 'agents' : 'tests');
  const env = {
    ...spec.env,
    ...(spec.who === 'set-up' ? forInstalling(caches) : {}),
    ...(await provideCaches(caches, spec.env).catch(() => provideCaches(spec.temporary, spec.env))),
  };
  const gitDir = spec.place && join(spec.place.root, '.git');
  if (gitDir && existsSync(join(gitDir, 'lfs.config'))) {
    await mkdir(join(gitDir, 'lfs'), { recursive: true });
  }

  const own = [...allow('write', [caches]), ...(await goChecksums(spec.env)), ...spec.rules];

  for (let tries = 1; ; tries++) {
    const tmp = tmpAccess(own);
    if (!tmp.writable) env.JAVA_TOOL_OPTIONS ??= `-Djava.io.tmpdir=${spec.temporary}`;
    const rules = inOrder([...tmp.rules, ...own]);

    const ran = await runProcess({ ...spec, env, argv: wrapped(sandbox, rules, spec) }, scope);
    if (sandbox.kind === 'seatbelt') return ran;
    if (!mountSourceVanished(ran) || tries === MOUNT_TRIES) return withSignal(ran);
  }
}

function wrapped(sandbox: RealSandbox, rules: Rule[], spec: ProcessSpec): string[] {
  // Through a shell, so that a missing program gives 127 here too.
  const program = ['/bin/sh', '-c', 'exec "$@"', 'cih', ...spec.argv];
  if (sandbox.kind === 'seatbelt') return [SANDBOX_EXEC, ...seatbeltArguments(rules), ...program];

  const bwrap = [sandbox.program, ...bubblewrapArguments(rules, realPath(spec.cwd))];
  if (!spec.graceSeconds) return [...bwrap, ...program];
  return [...IGNORE_SIGINT, ...bwrap, ...sandbox.restoreSigint, ...program];
}

import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { commandFrom, type Entrypoint } from '../../rules/optimize/entrypoints.js';
import { candidatePaths } from '../../schemas/optimize/problem.js';
import { statePaths } from '../../state/paths.js';
import { cacheHome } from '../../system/paths.js';
import { removeTree } from '../git/folders.js';
import { childEnvironment } from '../process/environment.js';
import { type ProcessResult, type ProcessSpec, shell, wasKilled } from '../process/run.js';
import { sandboxFor } from '../sandbox/available.js';
import { provideCaches } from '../sandbox/caches.js';
import { runConfined } from '../sandbox/confine.js';
import { allow, type Rule } from '../sandbox/rules.js';
import type { Copy } from './copy.js';
import { pythonFor } from './python.js';

/** A kill from outside says nothing about the code, unless it keeps coming, as for lack of memory. */
const RETRIES_AFTER_A_KILL = 2;
/** The last line must fit in, with its metrics and feedback. */
const LONGEST_OUTPUT = 2 ** 20;

interface EvaluatorLaunch extends Pick<ProcessSpec, 'onLine'> {
  command: string;
  /** What the log shows for a command that cih has wrapped. */
  loggedAs?: string;
  root: string;
  writable?: boolean;
  rules?: Rule[];
  /** Where tools keep their caches; with the copy if not given. */
  caches?: string;
}

export type LaunchResult = ProcessResult & { ok: boolean; log: string };

export async function commandFor(
  { context, scope }: Copy,
  template: Entrypoint | { text: string },
  values: Record<string, string | number> = {},
): Promise<string> {
  const { problem } = context;
  const all = {
    python: await pythonFor(context, scope),
    tolerance: problem.correctness.tolerance,
    ...values,
  };
  const words = Object.entries(all).map(([name, value]) => [name, [String(value)]]);
  const text = typeof template === 'string' ? (problem.entrypoints[template] ?? '') : template.text;
  return commandFrom(text, { ...Object.fromEntries(words), candidate: candidatePaths(problem) });
}

/** An empty folder beside the copy's tree, for what one run takes and gives. */
export async function emptyFolder({ folder }: Copy, name: string): Promise<string> {
  const path = join(folder, name);
  await removeTree(path);
  await mkdir(path, { recursive: true });
  return path;
}

export async function retryIfKilled<T extends ProcessResult>(run: () => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    const ran = await run();
    if (!wasKilled(ran) || retries === RETRIES_AFTER_A_KILL) return ran;
  }
}

/** The one way in which the evaluator starts a process. */
export async function launch(copy: Copy, spec: EvaluatorLaunch): Promise<LaunchResult> {
  const { project, problem } = copy.context;
  const { command, root, writable = true, caches = join(copy.folder, 'caches') } = spec;
  const { sandbox } = project.settings;
  const env = { ...childEnvironment(), PYTHONDONTWRITEBYTECODE: '1' };

  // The sandbox's usual caches would leak data from run to run, and from a candidate to its coder.
  const confined = (await sandboxFor(sandbox)).kind !== 'none';
  const provided = Object.entries(confined ? await provideCaches(caches, env) : {});
  const own = provided.filter(([, value]) => value.includes(caches));
  const shared = [
    join(cacheHome(), 'sandbox', 'tests'),
    join(statePaths(project.stateDir).clone, 'objects'),
  ];

  const ran = await runConfined(
    {
      argv: ['env', ...own.map((pair) => pair.join('=')), ...shell(command)],
      cwd: root,
      env,
      timeoutSeconds: problem.timeout_seconds,
      tailBytes: LONGEST_OUTPUT,
      onLine: spec.onLine,
      sandbox,
      who: 'tests',
      place: { project, root, writable },
      rules: [...allow('hidden', shared), ...allow('write', [caches]), ...(spec.rules ?? [])],
    },
    copy.scope,
  );
  copy.scope.signal.throwIfAborted();

  const how = ran.ending === 'exited' ? (ran.signal ?? `status ${ran.exitCode}`) : ran.ending;
  const printed = [ran.stdout, ran.stderr]
    .map((text) => text.replaceAll(`${root}/`, '').trimEnd())
    .filter(Boolean);
  const log = [`$ ${spec.loggedAs ?? command}`, ...printed, `(${how})`].join('\n');
  return { ...ran, ok: ran.ending === 'exited' && ran.exitCode === 0, log };
}

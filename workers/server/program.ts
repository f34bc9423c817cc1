import { mkdir, rename, rm, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { childEnvironment } from '../../activities/process/environment.js';
import { runProcess } from '../../activities/process/run.js';
import { endLeftovers } from '../../activities/process/scope.js';
import { messageOf, Refusal } from '../../schemas/errors.js';
import { withLock } from '../../state/lock.js';
import { onPath } from '../../system/on-path.js';
import { cacheHome } from '../../system/paths.js';
import { whyUnwritable } from '../../system/writable.js';
import { downloadTemporal, type RunCommand } from './download.js';

const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];
const ONLY_CONDA_FORGE = ['--override-channels', '-c', 'conda-forge'];
const INSTALL_SECONDS = 900;

export type Say = (line: string) => void;

interface InstallSource {
  name: string;
  /** Leaves `bin/temporal` in a folder that does not exist yet. */
  install(prefix: string): Promise<void>;
}

async function sources(env: NodeJS.ProcessEnv, run: RunCommand): Promise<InstallSource[]> {
  const release: InstallSource = {
    name: "Temporal's releases",
    install: (prefix) => downloadTemporal(prefix, env, run),
  };
  for (const name of CONDA_CLIENTS) {
    const client = await onPath(name, env);
    if (!client) continue;
    const install = (prefix: string): Promise<void> =>
      run(client, 'create', '-y', '-q', '-p', prefix, ...ONLY_CONDA_FORGE, 'temporalio-cli');
    return [{ name: `conda-forge, with ${name}`, install }, release];
  }
  return [release];
}

async function install(home: string, say: Say, env: NodeJS.ProcessEnv): Promise<void> {
  const scope = { signal: new AbortController().signal, registry: join(home, 'processes') };
  const run: RunCommand = async (...argv) => {
    const spec = { argv, cwd: home, env: childEnvironment(env), timeoutSeconds: INSTALL_SECONDS };
    const { ending, exitCode, stderr, stdout } = await runProcess(spec, scope);
    if (exitCode === 0) return;
    const lastLine = (stderr.trim() || stdout.trim()).split('\n').at(-1);
    throw new Error(ending === 'timeout' ? 'it timed out' : lastLine || `exit ${exitCode}`);
  };
  await endLeftovers(scope.registry);

  const prefix = join(home, 'installed');
  const failures: string[] = [];
  for (const source of await sources(env, run)) {
    say(`Installing Temporal once, from ${source.name}, into ${home}`);
    try {
      await rm(prefix, { recursive: true, force: true });
      await source.install(prefix);
      await run(join(prefix, 'bin', 'temporal'), '--version');
    } catch (error) {
      failures.push(`  ${source.name}: ${messageOf(error)}`);
      continue;
    }

    // The link comes last, so an install that was killed is never taken for a complete one.
    await rm(join(home, 'next'), { force: true });
    await symlink(join('installed', 'bin', 'temporal'), join(home, 'next'));
    return rename(join(home, 'next'), join(home, 'temporal'));
  }

  await rm(prefix, { recursive: true, force: true });
  throw new Refusal(
    [
      'the temporal program is not on PATH, and could not be installed:',
      ...failures,
      'Install it yourself (https://docs.temporal.io/cli), or name a running server with --address.',
    ].join('\n'),
  );
}

/** The user's own `temporal` program, or else the one in the cache; null if there is neither. */
export async function installedTemporal(env = process.env): Promise<string | null> {
  const cached = resolve(cacheHome(env), 'temporal', 'temporal');
  return (await onPath('temporal', env)) ?? onPath(cached, env);
}

/** The path of the `temporal` program, which is installed into the cache if there is none. */
export async function findTemporal(say: Say, env = process.env): Promise<string> {
  const installed = await installedTemporal(env);
  if (installed) return installed;

  const home = resolve(cacheHome(env), 'temporal');
  const cached = join(home, 'temporal');

  await mkdir(home, { recursive: true }).catch((error) => {
    throw new Refusal(
      `cannot install Temporal into ${home} (${whyUnwritable(home) ?? messageOf(error)}); set XDG_CACHE_HOME to a folder that you can write to`,
    );
  });
  await withLock(join(home, 'lock'), async () => {
    if (!(await onPath(cached, env))) await install(home, say, env);
  });
  return cached;
}

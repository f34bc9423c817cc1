import { cp, realpath } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { entryAt } from '../../system/files.js';
import { childEnvironment } from '../process/environment.js';
import { shell } from '../process/run.js';
import type { Scope } from '../process/scope.js';
import { runConfined } from '../sandbox/confine.js';
import type { Git } from './git.js';
import { toolCacheRoot } from './tool-caches.js';
import type { Worktree } from './worktree.js';

/** The worktree could not be made ready. That is never the fault of a change's tests. */
export class SetupFailed extends Error {
  override readonly name = 'SetupFailed';
}

/** What copies and set-up added, by where git sees it: `/`, or `/` and a submodule's path. */
export type Provided = Record<string, { visible: string[]; ignored: string[] }>;

const MAX_LISTED_FILES = 1000;

/** The path of a `copy_files` entry from the target's root. The package's folder is tried first. */
export async function locateCopy({ target }: Project, entry: string): Promise<string | null> {
  for (const folder of [join(target.root, target.subfolder), target.root]) {
    const path = relative(target.root, resolve(folder, entry));
    const inside = path !== '' && !path.split('/').some((part) => ['..', '.git'].includes(part));
    if (inside && (await realpath(join(target.root, path)).catch(() => null))) return path;
  }
  return null;
}

export async function copyFiles(project: Project, { root }: Worktree): Promise<void> {
  for (const entry of project.settings.copy_files) {
    const path = await locateCopy(project, entry);
    if (path === null) continue;
    await cp(await realpath(join(project.target.root, path)), join(root, path), {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      async filter(source) {
        const found = await entryAt(source);
        return basename(source) !== '.git' && !found?.isSocket() && !found?.isFIFO();
      },
    });
  }
}

/** The command is the user's, but it runs confined: what it builds may be an agent's work. */
export async function runSetup(
  project: Project,
  { root, cwd }: Worktree,
  scope: Scope,
): Promise<void> {
  const { settings } = project;
  const command = settings.setup_command;
  if (command === null) return;
  const { ending, exitCode, signal, stdout, stderr } = await runConfined(
    {
      argv: shell(command),
      cwd,
      env: childEnvironment(),
      timeoutSeconds: settings.test_timeout,
      tailBytes: 2000,
      sandbox: settings.sandbox,
      who: 'set-up',
      place: { project, root, writable: true },
    },
    scope,
  );
  scope.signal.throwIfAborted();
  if (ending === 'exited' && exitCode === 0) return;

  const how =
    ending === 'timeout'
      ? `did not end within ${settings.test_timeout} seconds (test_timeout)`
      : `ended with ${signal ?? `status ${exitCode}`}`;
  const output = `${stdout}${stderr}`.trim();
  throw new SetupFailed(
    `setup_command "${command}" ${how}; it must work in a fresh checkout\n${output}`.trim(),
  );
}

/** File by file where that is feasible, so that work added to a generated folder still lands. */
export async function untrackedIn(git: Git): Promise<Provided[string]> {
  const others = ['ls-files', '-z', '--others', '--exclude-standard'];
  const files = new Set((await git.list(others)).map((path) => toolCacheRoot(path) ?? path));
  const visible =
    files.size <= MAX_LISTED_FILES ? [...files] : await git.list([...others, '--directory']);

  // Ignored ones count too: a change to .gitignore must not let a copied .env through.
  const ignored = await git.list([...others, '--ignored', '--directory']);
  const innermost = ignored.filter(
    (path, index) => !(path.endsWith('/') && ignored[index + 1]?.startsWith(path)),
  );
  const withoutSlash = (path: string): string => path.replace(/\/$/, '');
  return { visible: visible.map(withoutSlash), ignored: innermost.map(withoutSlash) };
}

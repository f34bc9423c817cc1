import { readdir, readFile, readlink, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isUnder } from '../../rules/gate/outcomes.js';
import type { Project } from '../../schemas/project.js';
import { entryAt } from '../../system/files.js';
import { childEnvironment } from '../process/environment.js';
import { runTool } from '../process/run.js';
import type { Scope } from '../process/scope.js';
import { removeTree } from './folders.js';
import { gitIn } from './git.js';
import { SetupFailed } from './provide.js';
import type { Worktree } from './worktree.js';

// Each worktree gets a copy. Through links, an agent's edit would reach the user or the gate, and
// packages would resolve to places outside the tree under test, which Vite refuses to load.

const INSTALLS = /\b(npm|pnpm|yarn|bun)\b[^&;|]* (ci|i|install)\b|\byarn\s*($|&|;|--)/;
const CACHES = ['.cache', '.tmp', '.vite', '.vite-temp', '.vitest'];

export function setupInstalls({ settings }: Project): boolean {
  return INSTALLS.test(settings.setup_command ?? '');
}

export function isPackageCache(path: string): boolean {
  return CACHES.some((cache) => path.includes(`node_modules/${cache}/`));
}

/** The system's `cp` is several times quicker than Node's, and shares blocks where it can. */
export async function copyFolder(from: string, to: string, scope: Scope): Promise<void> {
  const { exitCode, stderr } = await runTool(
    {
      argv: [...(process.platform === 'darwin' ? ['/bin/cp', '-c'] : ['cp']), '-RP', from, to],
      cwd: dirname(to),
      env: { ...childEnvironment(), LC_ALL: 'C' },
      timeoutSeconds: Number.POSITIVE_INFINITY,
      tailBytes: 1000,
    },
    scope,
  );
  if (exitCode === 0) return;

  const failure = new SetupFailed(
    `${from} could not be copied; install packages with setup_command instead\n${stderr}`,
  );
  throw stderr.includes('No space left') ? Object.assign(failure, { code: 'ENOSPC' }) : failure;
}

/** pnpm's launchers name the folder of the install, where they would find other packages. */
async function fixLauncher(file: string, from: string, to: string): Promise<void> {
  const text = await readFile(file, 'utf8');
  if (text.startsWith('#!/bin/sh') && text.includes(`${from}/`))
    await writeFile(
      file,
      text.replaceAll(`${from}/`, () => `${to}/`),
    );
}

/** A link that stays in the user's repo, as a workspace's does, must stay in the worktree. */
async function fixLinks(userRoot: string, root: string, path: string): Promise<void> {
  const original = join(userRoot, path);
  for (const entry of await readdir(join(root, path), { withFileTypes: true })) {
    const inner = join(path, entry.name);
    if (entry.isDirectory() && (entry.name.startsWith('@') || entry.name === '.bin')) {
      await fixLinks(userRoot, root, inner);
    }
    if (entry.isFile() && basename(path) === '.bin')
      await fixLauncher(join(root, inner), userRoot, root);
    if (!entry.isSymbolicLink()) continue;

    const written = await readlink(join(root, inner));
    const destination = resolve(original, written);
    const inRepo = `${destination}/`.startsWith(`${userRoot}/`);
    const fixed = inRepo ? relative(original, destination) || '.' : destination;
    if (fixed === written) continue;
    await rm(join(root, inner));
    await symlink(fixed, join(root, inner));
  }
}

/** The first of the installs that has this node_modules, else the user's repo. */
async function originOf(path: string, installs: string[], userRoot: string) {
  for (const root of installs) {
    // An install script must not have cih copy what a link leads to.
    const folder = await realpath(join(root, path)).catch(() => null);
    if (folder === join(root, path)) return { root, folder };
  }
  return { root: userRoot, folder: await realpath(join(userRoot, path)).catch(() => null) };
}

/** Copies installed packages into a worktree. `absent` has the folders that the user has yet to install. */
export async function copyNodeModules(
  project: Project,
  { root, index }: Worktree,
  installs: string[],
  scope: Scope,
): Promise<{ copied: boolean; absent: string[] }> {
  const { target } = project;
  const result = { copied: false, absent: [] as string[] };
  if (setupInstalls(project)) return result;
  const git = gitIn(project, root, { env: { GIT_INDEX_FILE: index } });
  const manifests = await git.list(['ls-files', '-z', '--', ':(glob)**/package.json']);
  if (!manifests.some((manifest) => isUnder(manifest, target.subfolder))) return result;

  for (const manifest of manifests) {
    const path = join(dirname(manifest), 'node_modules');
    const origin = await originOf(path, installs, target.root);
    if (!origin.folder && !(await entryAt(join(target.root, path)))) result.absent.push(path);
    if (!origin.folder || (await entryAt(join(root, path)))) continue;

    await copyFolder(origin.folder, join(root, path), scope);
    for (const cache of CACHES) await removeTree(join(root, path, cache));
    await fixLinks(origin.root, root, path);
    result.copied = true;
  }
  return result;
}

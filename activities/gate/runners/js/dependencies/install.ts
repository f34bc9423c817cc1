import { existsSync } from 'node:fs';
import { lutimes, mkdir, rmdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { glob } from 'tinyglobby';
import {
  addedIn,
  type Declarations,
  type Dependency,
  differences,
  type Installation,
} from '../../../../../rules/gate/dependencies.js';
import { entryAt } from '../../../../../system/files.js';
import { foldersUpFrom, realPath } from '../../../../../system/paths.js';
import { removeTree } from '../../../../git/folders.js';
import { copyFolder, setupInstalls } from '../../../../git/node-modules.js';
import type { Installer, TestCheckout } from '../../runner.js';
import { type Manager, managerOf } from './managers.js';
import { readManifest } from './manifests.js';
import { lostInterface, withDependencies } from './package-json.js';
import { runManager } from './run.js';
import { dataIn, installRoot, manifestsAt } from './workspace.js';

const isAsked = ({ name, kind }: Dependency): boolean => name !== '' && kind !== 'pin';

/** The version that the package of this manifest gets of another; null if it gets none. */
function versionIn(root: string, { file, name }: Pick<Dependency, 'file' | 'name'>): string | null {
  const home = foldersUpFrom(dirname(join(root, file)), root)
    .map((folder) => join(folder, 'node_modules', name))
    .find((path) => existsSync(path));
  return home ? String(dataIn(home).version ?? '') : null;
}

/** What came of each entry that differs. `users` is the same root with the user's packages. */
function describe(declared: Declarations, root: string, users: string): Installation {
  const fresh = addedIn(declared).filter(({ name, file }) => name !== '' && name !== file);
  const added: string[] = [];
  const unchecked: { name: string; why: string }[] = [];
  for (const entry of fresh.filter(isAsked)) {
    const { name, text, group } = entry;
    const version = versionIn(root, entry);
    const isOnlyRange =
      fresh.every((other) => other.name !== name || other.group === 'peerDependencies') &&
      version === versionIn(users, entry);
    if (isOnlyRange) unchecked.push({ name, why: `${text}, as the peer's version stays the same` });
    else if (version !== null) added.push(`${name} ${version}`);
    else if (!group.endsWith('catalog'))
      unchecked.push({ name, why: `${text}, as it is not installed here` });
  }
  added.push(...fresh.filter(({ group }) => group === '').map(({ text }) => text));

  const hidden: string[] = [];
  const kept = new Set(declared.after.map(({ file, name }) => `${file} ${name}`));
  for (const entry of declared.before.filter(isAsked)) {
    const { file, name } = entry;
    if (kept.has(`${file} ${name}`)) continue;
    if (versionIn(root, entry) === null) hidden.push(name);
    else unchecked.push({ name, why: `the removal of ${name}, as another package needs it too` });
  }
  return { kind: 'installed', added: [...new Set(added)], hidden: [...new Set(hidden)], unchecked };
}

/** The node_modules of each package in the copy, and whether the install at `root` fills it. */
async function moduleFolders(folder: string, root: string) {
  const isManifest = manifestsAt(root);
  const options = { cwd: folder, dot: true, followSymbolicLinks: false };
  const files = await glob('**/package.json', { ...options, ignore: ['**/node_modules'] });
  return files.map((file) => ({
    path: join(folder, dirname(file), 'node_modules'),
    isOwn: isManifest(relative(root, join(folder, file))),
  }));
}

/** With no lock file, the user's versions stand in for one, but for the packages that changed. */
async function prepare(manager: Manager, declared: Declarations, folder: string, root: string) {
  const isLocked = manager.locks.some((lock) => existsSync(join(root, lock)));
  const changed = isLocked ? [] : differences(declared).filter(isAsked);
  for (const { path, isOwn } of await moduleFolders(folder, root)) {
    if (!isOwn || !manager.isIncremental) await removeTree(path);
    for (const home of changed.map(({ name }) => join(path, name)))
      if (realPath(dirname(home)) === dirname(home)) await removeTree(home);
  }
  // npm trusts its record of node_modules only if no folder there is newer.
  const record = join(root, 'node_modules', '.package-lock.json');
  if (existsSync(record)) await lutimes(record, new Date(), new Date());
}

/** A worktree falls back on the user's node_modules where the folder has none, not even an empty one. */
async function markOwnFolders(folder: string, root: string): Promise<void> {
  for (const { path, isOwn } of await moduleFolders(folder, root)) {
    if (isOwn && (await entryAt(path))?.isDirectory()) continue;
    await removeTree(path);
    if (isOwn) await mkdir(path);
  }
}

/** Makes `folder` a copy of the checkout, with the user's packages, and installs there. */
async function install(
  { from, tool }: { from: string; tool: string | null },
  declared: Declarations,
  folder: string,
  checkout: TestCheckout,
): Promise<Installation> {
  const users = join(checkout.root, from);
  if (setupInstalls(checkout.project)) return describe(declared, users, folder);
  const manager = managerOf(dataIn(users).packageManager, (file) => existsSync(join(users, file)));
  if (!manager) return { kind: 'unavailable', cause: 'cih installs only with npm, pnpm and Yarn.' };

  const root = join(folder, from);
  await rmdir(folder);
  await copyFolder(checkout.root, folder, checkout.scope);
  await prepare(manager, declared, folder, root);
  const failure = await runManager(manager, declared, { folder, root }, checkout);
  if (failure) return failure;
  await markOwnFolders(folder, root);

  const file = relative(users, join(checkout.cwd, 'package.json'));
  const isDropped = differences(declared).some(({ name }) => name === tool);
  if (tool === null || isDropped || versionIn(root, { file, name: tool }) !== null)
    return describe(declared, root, users);
  const cause = `${manager.program} leaves ${tool} out of node_modules; list it in package.json.`;
  return { kind: 'unavailable', cause };
}

/** For the suite at the checkout's `cwd`. `tool` is the package that runs its tests. */
export function nodeInstaller(
  checkout: TestCheckout,
  tool: string | null,
  node: string,
): Installer {
  const root = installRoot(checkout.cwd, checkout.root);
  const from = relative(checkout.root, root);
  return {
    workspace: { folder: from, fingerprint: `node ${node}` },
    inWorktree: !setupInstalls(checkout.project),
    isManifest: manifestsAt(root),
    withDependencies,
    lostInterface,
    read: async (file, text) => readManifest(file, text),
    install: (declared, folder, at) => install({ from, tool }, declared, folder, at),
  };
}

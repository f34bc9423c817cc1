import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { join, posix } from 'node:path';
import { orElse } from '../../rules/or-else.js';
import type { Project } from '../../schemas/project.js';
import { inClone, removeTree } from './folders.js';
import { copyIndex } from './worktree.js';

const SHA256_DIGITS = 64;

const FOLDERS = ['objects', 'objects/info', 'refs', 'info'];
/** The sandbox makes this, to mount on. */
const MOUNT_POINT = 'lfs';

function configFor(commit: string): string {
  const format =
    commit.length === SHA256_DIGITS
      ? ['[core]', 'repositoryFormatVersion = 1', '[extensions]', 'objectFormat = sha256']
      : [];
  const rest = [
    ...['[include]', 'path = lfs.config'],
    ...['[core]', 'hooksPath = /dev/null', 'fsmonitor =', 'autocrlf = false'],
    ...['[user]', 'name = cih', 'email = cih@localhost'],
    ...['[commit]', 'gpgSign = false', '[gc]', 'auto = 0', '[maintenance]', 'auto = false'],
  ];
  return `${[...format, ...rest].join('\n')}\n`;
}

function ownerHasAccess(entry: Stats): boolean {
  const needed = entry.isDirectory() ? 0o700 : 0o600;
  return (entry.mode & needed) === needed;
}

/** Whether a folder holds nothing but cih's own folders, and plain files of these names. */
function holdsOnly(gitDir: string, files: string[], folder = ''): boolean {
  return readdirSync(join(gitDir, folder)).every((name) => {
    const path = posix.join(folder, name);
    const entry = lstatSync(join(gitDir, path));
    if (!ownerHasAccess(entry)) return false;
    if (!entry.isDirectory()) return entry.isFile() && entry.nlink === 1 && files.includes(path);
    return [...FOLDERS, MOUNT_POINT].includes(path) && holdsOnly(gitDir, files, path);
  });
}

function isReusable(gitDir: string, files: string[]): boolean {
  return orElse(() => {
    const entry = lstatSync(gitDir);
    return entry.isDirectory() && ownerHasAccess(entry) && holdsOnly(gitDir, files);
  }, false);
}

/**
 * Gives a worktree a fresh `.git` for agents, tests and builds. It reads the clone's objects and
 * shares nothing else, so a stash, branch or setting made in it reaches neither cih nor another team.
 */
export async function renewScratchRepo(
  project: Project,
  { root, index, isSubmodule }: { root: string; index: string; isSubmodule: boolean },
  commit: string,
): Promise<void> {
  const copied = ['shallow', 'lfs.config', ...(isSubmodule ? [] : ['packed-refs', 'info/exclude'])]
    .filter((name) => existsSync(inClone(project, name)))
    .map((name) => [name, readFileSync(inClone(project, name))]);
  const files: Record<string, Buffer> = {
    ...Object.fromEntries(copied),
    HEAD: Buffer.from(`${commit}\n`),
    config: Buffer.from(configFor(commit)),
    'objects/info/alternates': Buffer.from(`${inClone(project, 'objects')}\n`),
  };

  // This runs before every test run, and checking the files is cheaper than recreating them.
  const gitDir = join(root, '.git');
  if (!isReusable(gitDir, [...Object.keys(files), 'index'])) await removeTree(gitDir);
  for (const folder of FOLDERS) mkdirSync(join(gitDir, folder), { recursive: true });

  for (const [name, content] of Object.entries(files)) {
    const path = join(gitDir, name);
    const isCurrent = existsSync(path) && readFileSync(path).equals(content);
    if (!isCurrent) writeFileSync(path, content);
  }
  await copyIndex(index, join(gitDir, 'index'));
}

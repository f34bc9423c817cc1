import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { removeTree } from './folders.js';
import { copyIndex } from './worktree.js';

const SHA256_DIGITS = 64;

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

/**
 * Gives a worktree a new `.git` for agents, tests and builds. It borrows the clone's objects and
 * shares nothing else, so a stash, branch or setting made in it reaches neither cih nor another team.
 */
export async function renewGuestRepo(
  project: Project,
  { root, index, isSubmodule }: { root: string; index: string; isSubmodule: boolean },
  commit: string,
): Promise<void> {
  const { clone } = statePaths(project.stateDir);
  const gitDir = join(root, '.git');
  await removeTree(gitDir);
  for (const folder of ['objects/info', 'refs', 'info']) {
    mkdirSync(join(gitDir, folder), { recursive: true });
  }

  const borrowed = [
    'shallow',
    'lfs.config',
    ...(isSubmodule ? [] : ['packed-refs', 'info/exclude']),
  ];
  const files = {
    HEAD: `${commit}\n`,
    config: configFor(commit),
    'objects/info/alternates': `${join(clone, 'objects')}\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(gitDir, name), text);
  for (const name of borrowed) {
    if (existsSync(join(clone, name))) copyFileSync(join(clone, name), join(gitDir, name));
  }
  await copyIndex(index, join(gitDir, 'index'));
}

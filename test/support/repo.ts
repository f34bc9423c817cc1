import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { childEnvironment } from '../../activities/process/environment.js';
import { scratch, writeFiles } from './scratch.js';

export function git(repo: string, ...args: string[]) {
  const settings = [
    'user.name=Test',
    'user.email=test@example.invalid',
    'commit.gpgsign=false',
    'maintenance.auto=false',
  ];
  return execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: repo,
    env: childEnvironment(),
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
  }).trimEnd();
}

export function commit(repo: string, files: Record<string, string | null>, message = 'change') {
  writeFiles(repo, files);
  git(repo, 'add', '--all');
  git(repo, 'commit', '--quiet', '--allow-empty', '-m', message);
  return git(repo, 'rev-parse', 'HEAD');
}

/** A real repo with one commit on `main`. */
export function newRepo(files: Record<string, string>, name = 'repo') {
  const repo = join(scratch(), name);
  mkdirSync(repo);
  git(repo, 'init', '--quiet', '-b', 'main');
  commit(repo, files, 'base');
  return repo;
}

/** A bare clone, to push to. */
export function remoteOf(repo: string): string {
  const remote = join(scratch(), 'shop.git');
  git(repo, 'clone', '--quiet', '--bare', repo, remote);
  return remote;
}

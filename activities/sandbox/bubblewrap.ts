import { lstatSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { ProcessResult } from '../process/run.js';
import type { Rule } from './rules.js';

// The pid namespace keeps the harness's own environment, in /proc, out of sight. There is no
// --new-session: the process has no terminal anyway, and must stay in the group that cih signals.
const ISOLATION = [
  ...['--die-with-parent', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
];

const GRAPHICS = /^(nvidia.*|dri|kfd|dxg)$/;

function mount({ path, access }: Rule): string[] {
  try {
    // Only a private folder's entries are links here, as other paths have been resolved.
    if (lstatSync(path).isSymbolicLink()) {
      return access === 'read' ? ['--symlink', readlinkSync(path), path] : [];
    }
    if (access === 'read') return ['--ro-bind-try', path, path];
    if (access === 'write') return ['--bind-try', path, path];
    return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--dev-bind', '/dev/null', path];
  } catch {
    // There is nothing at that path, or nothing that this user can reach.
    return [];
  }
}

/** The arguments that go between `bwrap` and the program. */
export function bubblewrapArguments(rules: Rule[], cwd: string): string[] {
  const devices = readdirSync('/dev')
    .filter((name) => GRAPHICS.test(name))
    .flatMap((name) => ['--dev-bind-try', join('/dev', name), join('/dev', name)]);
  const mounts = rules.map((rule) => ({ ...rule, words: mount(rule) }));

  // Made read-only last, since what stays visible in a hidden folder needs a mount point there.
  const remounts = mounts
    .filter(({ access, words }) => access === 'hidden' && words[0] === '--tmpfs')
    .flatMap(({ path }) => ['--remount-ro', path]);
  const mounting = mounts.flatMap(({ words }) => words);
  return [...ISOLATION, ...devices, ...mounting, ...remounts, '--chdir', cwd, '--'];
}

/** Bubblewrap would die of SIGINT and kill the program, so only the program may receive it. */
export const IGNORE_SIGINT = ['/bin/sh', '-c', `trap '' INT; exec "$@"`, 'cih'];

/** An ignored signal is inherited, and a shell cannot restore it; GNU's `env` can. */
export const RESTORE_SIGINT = ['/usr/bin/env', '--default-signal=INT'];

/** Another program removed a file just as it was being mounted, and nothing has run yet. */
export function mountSourceVanished({ exitCode, stdout, stderr }: ProcessResult): boolean {
  const gone = /^bwrap: Can't [^\n]*(No such file|Read-only file|mount table)[^\n]*\n$/;
  return exitCode === 1 && stdout === '' && gone.test(stderr);
}

/** Bubblewrap reports a program's death by a signal as a shell does. */
export function withSignal(ran: ProcessResult): ProcessResult {
  const found = Object.entries(constants.signals).find(([, n]) => ran.exitCode === 128 + n);
  return found ? { ...ran, exitCode: null, signal: found[0] as NodeJS.Signals } : ran;
}

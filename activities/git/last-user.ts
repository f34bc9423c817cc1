import { writeFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { readDisposable, store } from '../../system/files.js';
import { identify, type ProcessIdentity, runsHere } from '../../system/process-identity.js';
import type { Worktree } from './worktree.js';

// Worktrees are too large to sync, so a power cut can leave any of their files empty. One is used
// again only if that cannot have happened: its last user still runs, or exited since the last boot.

interface LastUser {
  machine: string;
  bootedAt: number;
  /** Null once it has exited in good order. */
  process: ProcessIdentity | null;
}

const CLOCK_SLACK_MS = 5000;

const self: LastUser = {
  machine: hostname(),
  bootedAt: Date.now() - uptime() * 1000,
  process: identify(process.pid),
};
const held = new Set<string>();

function releaseAll(): void {
  for (const file of held) {
    try {
      writeFileSync(file, JSON.stringify({ ...self, process: null }));
    } catch {
      // The worktree has gone, or will be made anew.
    }
  }
}

export async function mayBeIncomplete({ lastUser }: Worktree): Promise<boolean> {
  const last = await readDisposable<LastUser>(lastUser);
  if (!last) return true;
  // A shared file system has what another machine wrote once that closes the file.
  if (last.machine !== self.machine) return false;
  if (last.process) return !runsHere(last.process);
  return Math.abs(last.bootedAt - self.bootedAt) > CLOCK_SLACK_MS;
}

/** To be called before this process writes in the worktree. */
export async function becomeUser({ lastUser }: Worktree): Promise<void> {
  if (!process.listeners('exit').includes(releaseAll)) process.on('exit', releaseAll);
  held.add(lastUser);
  if (!isDeepStrictEqual(await readDisposable(lastUser), self)) await store(lastUser, self);
}

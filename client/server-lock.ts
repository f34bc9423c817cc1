import { setTimeout as sleep } from 'node:timers/promises';
import { type Lock, lockHolder, tryLock } from '../state/lock.js';
import { statePaths } from '../state/paths.js';
import { publishedServer, type ServerAddress } from '../workers/server/address.js';
import type { HostOptions } from './options.js';

// The owner lock says who works on a run, and the server lock who runs its embedded server. An
// owner takes both. `cih ui` takes only the second, and gives it up as soon as there is an owner.

const POLL_MS = 50;
const POLLS_BEFORE_NOTICE = 100;

/** For the owner: waits until `cih ui`, if one is open, has released the server. */
export async function takeServerLock(stateDir: string, options: HostOptions): Promise<Lock> {
  const { server } = statePaths(stateDir);
  for (let polls = 1; ; polls++) {
    const lock = await tryLock(server);
    if (lock) return lock;
    if (polls === POLLS_BEFORE_NOTICE) {
      const pid = (await lockHolder(server))?.pid;
      options.say?.(
        `Waiting for cih ui (process ${pid}) to release the server; end it if it is suspended.`,
      );
    }
    await sleep(POLL_MS, null, options);
  }
}

/** The embedded server, if it is the owner's own and so will stay for as long as the owner does. */
export async function ownersServer(stateDir: string): Promise<ServerAddress | null> {
  const paths = statePaths(stateDir);
  const [owner, serverHolder] = await Promise.all([
    lockHolder(paths.owner),
    lockHolder(paths.server),
  ]);
  return owner && owner.pid === serverHolder?.pid ? publishedServer(stateDir) : null;
}

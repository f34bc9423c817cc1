import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Identity } from '../state/identity.js';
import { lockHolder, tryLock } from '../state/lock.js';
import { statePaths } from '../state/paths.js';
import { signingCodec, signingKey } from '../state/signing.js';
import { assertWritable } from '../system/writable.js';
import { type Cluster, embeddedCluster } from '../workers/cluster.js';
import { assertDatabaseIntact } from '../workers/server/database.js';
import { startServer } from '../workers/server/server.js';
import { clusterOf, locationOf } from './choose-cluster.js';
import { diskWaitFor, HostGone, Stalled, Unreachable } from './errors.js';
import { assertIntact } from './intact.js';
import type { HostOptions } from './options.js';
import { assertNotMoved } from './runs.js';
import { ownersServer, takeServerLock } from './server-lock.js';

const WORKER_TRIES = 20;

/** This process's connection to a run's workflow, through a server of its own, or another's. */
export interface Host {
  stateDir: string;
  client: Client;
  cluster: Cluster;
  uiUrl: string | null;
  /** Whether this process holds the state folder, and so may run its server and worker. */
  owner: boolean;
  /** Set once this process has a worker, in milliseconds since the epoch. */
  workerStartedAt?: number;
  /** Starts a worker that takes orders. It starts no agent or test until the result is called. */
  startStandbyWorker(): Promise<() => void>;
  /** False once the owner that this process relies on has gone. Throws if its own parts died. */
  alive(): Promise<boolean>;
  close(): Promise<void>;
}

export async function openHost(
  stateDir: string,
  identity: Identity,
  options: HostOptions,
): Promise<Host> {
  const ownerLock = statePaths(stateDir).owner;
  assertWritable(ownerLock, "run cih as the folder's owner, where it can be written");
  const remote = await clusterOf(identity, options);
  const cleanUps: (() => Promise<void>)[] = [];
  const close = async (): Promise<void> => {
    for (let step = cleanUps.pop(); step; step = cleanUps.pop()) await step().catch(() => {});
  };

  let failure: unknown = null;
  const supervise = (part: { stop(): Promise<void>; failed: Promise<never> }): void => {
    cleanUps.push(() => part.stop());
    part.failed.catch((error) => {
      failure = error;
    });
  };

  try {
    let lock = await tryLock(ownerLock);
    let server = null;
    // The owner may still be starting its server, or already stopping it.
    while (!remote && !lock && !server) {
      server = await ownersServer(stateDir);
      if (!server) lock = await sleep(50, null, options).then(() => tryLock(ownerLock));
    }
    if (lock) cleanUps.push(lock.release);
    if (lock && !remote) cleanUps.push((await takeServerLock(stateDir, options)).release);
    if (lock) await assertIntact(stateDir);
    // Made before the server starts, so whoever finds the server finds the key.
    const key = remote ? null : await signingKey(stateDir, lock ? 'make' : 'fail');
    if (lock && !remote) {
      const own = await startServer(stateDir, options.say ?? (() => {}), options.onLaunch);
      supervise(own);
      server = own;
    }

    const cluster = remote ?? {
      ...embeddedCluster(server?.address ?? ''),
      dataConverter: { payloadCodecs: key ? [signingCodec(key)] : [] },
    };
    const connection = (await import('../workers/connection.js')).connectClient(cluster);
    cleanUps.push(connection.close);
    const holder = await lockHolder(ownerLock);

    const host: Host = {
      stateDir,
      client: connection.client,
      cluster,
      uiUrl: server?.uiUrl ?? null,
      owner: lock !== null,
      async startStandbyWorker() {
        await assertNotMoved(stateDir);
        const { createWorker } = await import('../workers/create-worker.js');
        host.workerStartedAt = Date.now();
        let activate = (): void => {};
        const activated = new Promise<void>((resolve) => {
          activate = resolve;
        });
        const location = remote && locationOf(remote);
        for (let tries = 1; ; tries++) {
          try {
            supervise(await createWorker(cluster, { location, activated }));
            return activate;
          } catch (error) {
            // The embedded server may have been killed just now, and be restarting.
            if (remote || failure || tries >= WORKER_TRIES) throw failure ?? error;
            await sleep(500, null, options);
          }
        }
      },
      async alive() {
        if (failure) throw failure;
        return (
          lock !== null || (holder !== null && (await lockHolder(ownerLock))?.pid === holder.pid)
        );
      },
      close,
    };
    return host;
  } catch (error) {
    await close();
    const wait = await diskWaitFor(error, stateDir);
    throw wait ? new Stalled(wait) : error;
  }
}

/** Runs `use` on a host. If the owner that it relied on leaves, it starts over on another. */
export async function withHost<T>(
  stateDir: string,
  identity: Identity,
  options: HostOptions,
  use: (host: Host) => Promise<T>,
): Promise<T> {
  for (;;) {
    const host = await openHost(stateDir, identity, options);
    try {
      return await use(host);
    } catch (error) {
      // SQLite finds damage deep in a database only when it reads there.
      if (!identity.cluster && error instanceof Unreachable)
        assertDatabaseIntact(statePaths(stateDir).temporal, error);
      if (!(error instanceof HostGone)) throw error;
    } finally {
      await host.close();
    }
  }
}

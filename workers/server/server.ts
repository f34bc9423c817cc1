import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { endLeftovers } from '../../activities/process/scope.js';
import { Damaged, messageOf, Refusal } from '../../schemas/errors.js';
import { statePaths } from '../../state/paths.js';
import { readStored, store } from '../../system/files.js';
import {
  folderId,
  publishAddress,
  publishedServer,
  removeAddress,
  type ServerAddress,
} from './address.js';
import { assertDatabaseIntact, beginDatabase, finishDatabase } from './database.js';
import { freePorts, LOOPBACK, type Ports } from './ports.js';
import { launchServer, type ServerLaunch, type ServerProcess, whyEnded } from './process.js';
import { findTemporal, type Say } from './program.js';

const START_TRIES = 3;
const REPUBLISH_MS = 2000;
const RESTART_WAITS_MS = [0, 250, 1000, 2000, 4000, 8000];

export interface EmbeddedServer extends ServerAddress {
  stop(): Promise<void>;
  /** Rejects if the server dies and cannot be started again. */
  failed: Promise<never>;
}

type ServerSpec = Omit<ServerLaunch, 'ports' | 'scope'>;

interface RunningServer {
  launch: ServerLaunch;
  server: ServerProcess;
  controller: AbortController;
}

async function storedPorts(file: string, say: Say): Promise<Ports | null> {
  try {
    return await readStored<Ports>(file);
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    say(`${file} was damaged, so the server takes new ports.`);
    return null;
  }
}

async function startOnce(spec: ServerSpec, registry: string, say: Say): Promise<RunningServer> {
  const { folder } = spec;
  const controller = new AbortController();
  const scope = { signal: controller.signal, registry };
  // The same ports as last time, so that a page of the Web UI outlives the command that served it.
  const lastPorts = join(folder, 'ports');
  const launch = { ...spec, ports: await freePorts(await storedPorts(lastPorts, say)), scope };
  await store(lastPorts, launch.ports);

  const isNew = await beginDatabase(folder);
  const server = await launchServer(launch);
  try {
    if (isNew) await finishDatabase(folder, launch.ports);
  } catch (error) {
    controller.abort();
    await server.ended;
    throw error;
  }
  return { launch, server, controller };
}

// Another program can take a port between the check and the start, so one failure is not final.
async function start(spec: ServerSpec, registry: string, say: Say): Promise<RunningServer> {
  for (let tries = 1; ; tries++) {
    try {
      return await startOnce(spec, registry, say);
    } catch (error) {
      assertDatabaseIntact(spec.folder, error);
      if (tries < START_TRIES) continue;
      throw new Refusal(
        `the Temporal server (${spec.program}) did not start in ${spec.folder}: ${messageOf(error)}\n` +
          'Fix that and repeat the command, or name a running server with --address.',
      );
    }
  }
}

/** Null if the server was told to stop meanwhile. */
async function restart(launch: ServerLaunch): Promise<ServerProcess | null> {
  const { signal } = launch.scope;
  let cause: unknown;
  for (const wait of RESTART_WAITS_MS) {
    try {
      await sleep(wait, undefined, { signal });
      return await launchServer(launch);
    } catch (error) {
      if (signal.aborted) return null;
      cause = error;
    }
  }
  throw new Refusal(
    `the Temporal server died and would not start again: ${messageOf(cause)}\n` +
      'The run is saved; fix that, then go on with cih resume.',
  );
}

/** Keeps a server on the same ports, so that workers and clients find it again by themselves. */
async function supervise({ launch, server }: RunningServer, say: Say): Promise<void> {
  for (let current: ServerProcess | null = server; current; current = await restart(launch)) {
    const result = await current.ended;
    if (launch.scope.signal.aborted) return;
    say(`The Temporal server stopped (${whyEnded(result)}); starting it again`);
  }
}

/** Starts the state folder's own server. The caller holds the folder's server lock. */
export async function startServer(
  stateDir: string,
  say: Say,
  onLaunch?: () => void,
): Promise<EmbeddedServer> {
  const program = await findTemporal(say);
  const folder = statePaths(stateDir).temporal;
  await mkdir(folder, { recursive: true });

  const registry = join(folder, 'processes', await folderId(stateDir));
  await endLeftovers(registry);

  const running = await start({ program, folder, onLaunch }, registry, say);
  const supervised = supervise(running, say);
  const failed = supervised.then(() => new Promise<never>(() => {}));
  failed.catch(() => {});

  const { grpc, ui } = running.launch.ports;
  const server = { address: `${LOOPBACK}:${grpc}`, uiUrl: `http://${LOOPBACK}:${ui}` };
  // Other commands wait for the address, so one that was damaged or removed is written again.
  const republish = setInterval(() => {
    publishedServer(stateDir)
      .then((found) => (found ? undefined : publishAddress(stateDir, server)))
      .catch(() => {});
  }, REPUBLISH_MS).unref();
  const stop = async (): Promise<void> => {
    clearInterval(republish);
    running.controller.abort();
    await Promise.allSettled([removeAddress(stateDir), supervised]);
  };

  await publishAddress(stateDir, server).catch(async (error) => {
    await stop();
    throw error;
  });
  return { ...server, stop, failed };
}

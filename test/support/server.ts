import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { onTestFinished } from 'vitest';
import type { ProcessTree } from '../../activities/process/tree.js';
import { statePaths } from '../../state/paths.js';
import type { ProcessIdentity } from '../../system/process-identity.js';
import { folderId } from '../../workers/server/address.js';
import { startServer } from '../../workers/server/server.js';
import { scratch } from './scratch.js';

/** A real embedded server that is stopped when the test ends. */
export async function testServer(stateDir = scratch()) {
  const server = await startServer(stateDir, () => {});
  onTestFinished(server.stop);
  return { ...server, stateDir };
}

export async function clientOf(address: string) {
  const connection = await Connection.connect({ address, connectTimeout: '1m' });
  onTestFinished(() => connection.close());
  return new Client({ connection });
}

/** The server process that a state folder's registry lists. */
export async function serverProcess(stateDir: string) {
  const registry = join(statePaths(stateDir).temporal, 'processes', await folderId(stateDir));
  const [entry = ''] = readdirSync(registry).filter((name) => !name.startsWith('.'));
  const tree = JSON.parse(readFileSync(join(registry, entry), 'utf8')) as ProcessTree;
  return tree.leader as ProcessIdentity;
}

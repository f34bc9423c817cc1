import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { statePaths } from '../../state/paths.js';
import { readDisposable, store } from '../../system/files.js';
import { identify, type ProcessIdentity, runsHere } from '../../system/process-identity.js';

export interface ServerAddress {
  address: string;
  uiUrl: string;
}

interface AddressRecord {
  address: string;
  ui_url: string;
  owner: ProcessIdentity | null;
  folder: string;
}

function addressFile(stateDir: string): string {
  return join(statePaths(stateDir).temporal, 'address');
}

/** Tells a state folder from a copy of it, whose files describe the original's processes. */
export async function folderId(stateDir: string): Promise<string> {
  const { dev, ino } = await stat(stateDir, { bigint: true });
  return `${dev}-${ino}`;
}

export async function publishAddress(stateDir: string, server: ServerAddress): Promise<void> {
  const record: AddressRecord = {
    address: server.address,
    ui_url: server.uiUrl,
    owner: identify(process.pid),
    folder: await folderId(stateDir),
  };
  await store(addressFile(stateDir), record);
}

export function removeAddress(stateDir: string): Promise<void> {
  return rm(addressFile(stateDir), { force: true });
}

/** The embedded server of this state folder, or null unless its owner is alive. */
export async function publishedServer(stateDir: string): Promise<ServerAddress | null> {
  const record = await readDisposable<AddressRecord>(addressFile(stateDir));
  if (!record?.owner || !runsHere(record.owner)) return null;
  if (record.folder !== (await folderId(stateDir))) return null;
  return { address: record.address, uiUrl: record.ui_url };
}

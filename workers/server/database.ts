import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Damaged, messageOf } from '../../schemas/errors.js';
import { DATABASE } from '../../state/paths.js';
import { writeAtomically } from '../../system/files.js';
import { syncPath } from '../../system/sync.js';
import { raiseRetention } from './api.js';
import type { Ports } from './ports.js';

// A kill during the server's first start leaves a database that it can never open again. So a new
// one has a marker file until it is complete, and the address is not published before then.
const MARKER = 'unfinished';

/** Deletes a database that was never finished. True if the server will make a new one. */
export async function beginDatabase(folder: string): Promise<boolean> {
  if (existsSync(join(folder, DATABASE)) && !existsSync(join(folder, MARKER))) return false;

  await writeAtomically(join(folder, MARKER), '');
  for (const suffix of ['', '-wal', '-shm', '-journal']) {
    await rm(join(folder, DATABASE + suffix), { force: true });
  }
  return true;
}

export async function finishDatabase(folder: string, ports: Ports): Promise<void> {
  await raiseRetention(ports);
  await rm(join(folder, MARKER));
  // If the marker came back after a power cut, the run's history would be deleted.
  await syncPath(folder);
}

const SQLITE_ERROR = /file is not a database|database disk image is malformed|no such table/;

/** Names the database in `folder` if that is what the server's error comes from. */
export function assertDatabaseIntact(folder: string, serverError: unknown): void {
  const [cause] = SQLITE_ERROR.exec(messageOf(serverError)) ?? [];
  if (cause) throw new Damaged(join(folder, DATABASE), `SQLite says: ${cause}`);
}

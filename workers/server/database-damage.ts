import { join } from 'node:path';
import { Damaged, messageOf } from '../../schemas/errors.js';
import { DATABASE } from '../../state/paths.js';

const SQLITE_ERROR = /file is not a database|database disk image is malformed|no such table/;

/** Names the database in `folder` if that is what the server's error comes from. */
export function assertDatabaseIntact(folder: string, serverError: unknown): void {
  const [cause] = SQLITE_ERROR.exec(messageOf(serverError)) ?? [];
  if (cause) throw new Damaged(join(folder, DATABASE), `SQLite says: ${cause}`);
}

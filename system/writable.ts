import { accessSync, constants, statSync } from 'node:fs';
import { BadInput, codeOf } from '../schemas/errors.js';
import { NO_HOME, nearestExisting } from './paths.js';

/** Why this folder cannot be made or written to, or null if it can. It makes nothing. */
export function whyUnwritable(folder: string): string | null {
  if (folder.startsWith(`${NO_HOME}/`)) return 'this user has no home folder, and HOME names none';
  const existing = nearestExisting(folder);
  try {
    if (!statSync(existing).isDirectory()) return `${existing} is not a folder`;
    accessSync(existing, constants.W_OK);
    return null;
  } catch (error) {
    return `${existing} is ${codeOf(error) === 'EROFS' ? 'read-only' : 'not writable by this user'}`;
  }
}

export function assertWritable(folder: string, wayOut: string): void {
  const why = whyUnwritable(folder);
  if (why) throw new BadInput(`cannot write to ${folder}: ${why}; ${wayOut}`);
}

export function assertStateDirWritable(stateDir: string): void {
  assertWritable(stateDir, 'give another --state-dir, or set XDG_STATE_HOME to a writable folder');
}

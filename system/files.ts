import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fdatasync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { lstat, readdir, readFile, rename, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { orElse } from '../rules/or-else.js';
import { codeOf, Damaged, messageOf, onError } from '../schemas/errors.js';
import { syncPath } from './sync.js';

// cih's own files are small, so calls are synchronous unless they wait for the disk. On ext4, a
// rename over another file does.
const flush = promisify(fdatasync);

/**
 * Readers see the old file or the new one, whenever the writer dies. After a power cut, a file that
 * was written `lazily` may be missing or empty.
 */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  toDisk: 'at once' | 'lazily' = 'at once',
): Promise<void> {
  const firstMade = mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.draft-${randomUUID()}`);
  try {
    const file = openSync(draft, 'w');
    try {
      writeFileSync(file, content);
      if (toDisk === 'at once') await flush(file);
    } finally {
      closeSync(file);
    }
    await rename(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  if (toDisk === 'at once') await syncNames(path, firstMade);
}

/** Syncs the parent of `path`, and the parent of each folder from `firstMade` down. */
export async function syncNames(path: string, firstMade = path): Promise<void> {
  const top = resolve(firstMade);
  for (let named = resolve(path); named.length >= top.length; named = dirname(named)) {
    await syncPath(dirname(named));
  }
}

function nullIfMissing(error: unknown): null {
  if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
  throw error;
}

export function unlessMissingSync<T>(call: () => T): T | null {
  try {
    return call();
  } catch (error) {
    return nullIfMissing(error);
  }
}

export function readIfPresent(path: string): Promise<string | null> {
  return readFile(path, 'utf8').catch(nullIfMissing);
}

/** The names in a folder, without unfinished writes; none if the folder is missing. */
export async function listIfPresent(folder: string): Promise<string[]> {
  const names = (await readdir(folder).catch(nullIfMissing)) ?? [];
  return names.filter((name) => !name.startsWith('.draft-'));
}

/** Reads a JSON file that cih wrote for itself, so its shape is trusted. */
export async function readStored<T>(path: string): Promise<T | null> {
  const text = unlessMissingSync(() => readFileSync(path, 'utf8'));
  try {
    return text === null ? null : (JSON.parse(text) as T);
  } catch (error) {
    throw new Damaged(path, text === '' ? 'it is empty' : messageOf(error));
  }
}

/** For a file that cih can do without: one that is damaged counts as missing. */
export function readDisposable<T>(path: string): Promise<T | null> {
  return readStored<T>(path).catch(onError(Damaged, null));
}

export function store(path: string, value: unknown): Promise<void> {
  return writeAtomically(path, JSON.stringify(value));
}

/** A file's text, or nothing if it cannot be read. */
export function readOrEmpty(path: string): string {
  return orElse(() => readFileSync(path, 'utf8'), '');
}

/** `lstat`, or null if that fails. */
export function entryAt(path: string | Buffer): Promise<Stats | null> {
  return lstat(path).catch(() => null);
}

/** Like `entryAt`, but it follows a link. */
export function statAt(path: string): Promise<Stats | null> {
  return stat(path).catch(() => null);
}

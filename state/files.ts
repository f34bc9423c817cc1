import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fdatasync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../schemas/errors.js';

// For cih's own small files, only the wait for the disk is worth a trip to the thread pool.
const flush = promisify(fdatasync);

/** Readers see the old file or the new one, whenever the writer dies. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  toDisk: 'at once' | 'lazily' = 'at once',
): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.draft-${randomUUID()}`);
  try {
    const file = openSync(draft, 'w');
    try {
      writeFileSync(file, content);
      if (toDisk === 'at once') await flush(file);
    } finally {
      closeSync(file);
    }
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}

function nullIfMissing(error: unknown): null {
  if (isMissing(error)) return null;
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

/** The names in a folder, less unfinished writes; none if the folder is missing. */
export async function listIfPresent(folder: string): Promise<string[]> {
  const names = (await readdir(folder).catch(nullIfMissing)) ?? [];
  return names.filter((name) => !name.startsWith('.draft-'));
}

/** Reads a JSON file that cih wrote for itself, so its shape is trusted. */
export async function readStored<T>(path: string): Promise<T | null> {
  const text = unlessMissingSync(() => readFileSync(path, 'utf8'));
  return text === null ? null : (JSON.parse(text) as T);
}

export function store(path: string, value: unknown): Promise<void> {
  return writeAtomically(path, JSON.stringify(value));
}

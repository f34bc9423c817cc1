import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '../schemas/errors.js';

/** Readers see the old file or the new one, whenever the writer dies. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array,
  toDisk: 'at once' | 'lazily' = 'at once',
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.draft-${randomUUID()}`);
  try {
    const file = await open(draft, 'w');
    try {
      await file.writeFile(content);
      if (toDisk === 'at once') await file.datasync();
    } finally {
      await file.close();
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

export function isMissing(error: unknown): boolean {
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
  const text = await readIfPresent(path);
  return text === null ? null : (JSON.parse(text) as T);
}

export function store(path: string, value: unknown): Promise<void> {
  return writeAtomically(path, JSON.stringify(value));
}

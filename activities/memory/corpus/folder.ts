import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { slug } from '../../../rules/memory/words.js';
import type { MemoryEntry } from '../../../schemas/memory/entry.js';
import { cacheHome, realPath } from '../../../system/paths.js';
import { sha256 } from '../../../system/sha256.js';
import { whyUnwritable } from '../../../system/writable.js';
import { type EntryFile, readEntry } from './entry-file.js';

export function memoryDirOf(targetRepo: string, named: string | null): string {
  return named === null ? resolve(targetRepo, 'agent-memory') : resolve(named);
}

export function corpusFolder(memoryDir: string, domain: string): string {
  return join(memoryDir, 'domains', slug(domain), 'issues');
}

export function draftFolder(memoryDir: string, domain: string): string {
  return join(memoryDir, '_pending', slug(domain));
}

/** Outside the memory, which is kept in the user's repo. */
export function memoryLock(memoryDir: string, work: 'distill' | 'promote'): string {
  const hash = sha256(realPath(memoryDir)).slice(0, 16);
  const locks = join(cacheHome(), 'memory-locks');
  const name = `${hash}-${work}`;
  return whyUnwritable(locks) ? join(tmpdir(), `cih-memory-${name}`) : join(locks, name);
}

export function isEntryName(path: string): boolean {
  return !/^(readme|template)\.md$/i.test(basename(path));
}

async function readAll(memoryDir: string, pattern: string): Promise<EntryFile[]> {
  const paths = await glob(pattern, { cwd: memoryDir, followSymbolicLinks: false });
  const files: EntryFile[] = [];
  for (const path of paths.filter(isEntryName).sort()) {
    files.push(await readEntry(join(memoryDir, path)));
  }
  return files;
}

export function readCorpus(memoryDir: string): Promise<EntryFile[]> {
  return readAll(memoryDir, 'domains/*/issues/*.md');
}

export function readDrafts(memoryDir: string): Promise<EntryFile[]> {
  return readAll(memoryDir, '_pending/**/*.md');
}

export function usable(files: EntryFile[]): MemoryEntry[] {
  return files.flatMap(({ entry }) => entry ?? []);
}

import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commit, git } from './repo.js';

export const OLD_FILE_BYTES = 5_000_000;

/** Commits a large file, tags it `v1`, then deletes it in the first of four small commits. */
export function withLongHistory(repo: string) {
  writeFileSync(join(repo, 'old.dat'), randomBytes(OLD_FILE_BYTES));
  commit(repo, { 'notes.txt': 'the first notes' });
  git(repo, 'tag', '-a', 'v1', '-m', 'v1');
  commit(repo, { 'old.dat': null, 'notes.txt': '0' });
  for (const number of ['1', '2', '3']) commit(repo, { 'notes.txt': number });
  return repo;
}

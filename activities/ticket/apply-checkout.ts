import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { foldersAbove } from '../../rules/gate/paths.js';
import { unlessMissingSync } from '../../system/files.js';
import { under } from '../git/folders.js';
import { decoded } from '../git/git.js';

// Paths from git are `latin1` here, so that a name that is not UTF-8 keeps its bytes.

/** Identifies what is at a path: its kind, and a hash of its bytes. Null for no file. */
export type PathHash = `${'file' | 'executable' | 'link' | 'special'} ${string}` | null;

export function entryOf(path: fs.PathLike): fs.Stats | null {
  return unlessMissingSync(() => fs.lstatSync(path));
}

function hashOf(path: fs.PathLike): string {
  const hash = createHash('sha256');
  const chunk = Buffer.allocUnsafe(1 << 18);
  const file = fs.openSync(path, 'r');
  try {
    for (let size = fs.readSync(file, chunk); size > 0; size = fs.readSync(file, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
  } finally {
    fs.closeSync(file);
  }
  return hash.digest('hex');
}

export function pathHashOf(path: fs.PathLike): PathHash {
  const entry = entryOf(path);
  if (!entry || entry.isDirectory()) return null;
  if (entry.isSymbolicLink()) return `link ${fs.readlinkSync(path, 'latin1')}`;
  if (!entry.isFile()) return `special ${entry.ino}`;
  return `${entry.mode & 0o100 ? 'executable' : 'file'} ${hashOf(path)}`;
}

function caseFolded(path: string): string {
  return decoded(path).normalize().toLowerCase();
}

/** The paths of one change in the user's checkout. It never follows a link. */
export class UserCheckout {
  private readonly changed: Set<string>;
  private readonly spellings = new Map<string, number>();

  constructor(
    readonly root: string,
    changes: { path: string }[],
  ) {
    const paths = changes.map(({ path }) => path);
    this.changed = new Set(paths);
    for (const name of paths.map(caseFolded)) {
      this.spellings.set(name, (this.spellings.get(name) ?? 0) + 1);
    }
  }

  at(path: string): Buffer {
    return under(this.root, path);
  }

  namesIn(folder: string): string[] {
    return fs.readdirSync(this.at(folder), 'latin1');
  }

  /** The file or link that is where the path needs a folder. */
  blockerOf(path: string): string | undefined {
    return foldersAbove(path).find((folder) => entryOf(this.at(folder))?.isDirectory() === false);
  }

  hashAt(path: string): PathHash {
    if (this.blockerOf(path)) return null;
    const hash = pathHashOf(this.at(path));
    return hash && this.hasExactName(path) ? hash : null;
  }

  /** The files outside the change that keep a path from being written or removed. */
  blockers(path: string, to: PathHash): string[] {
    const blocker = this.blockerOf(path);
    const found = blocker ? [blocker] : to === null ? [] : this.filesIn(path);
    return found.filter((each) => !this.changed.has(each));
  }

  private filesIn(path: string): string[] {
    if (!entryOf(this.at(path))?.isDirectory()) return [];
    return this.namesIn(path)
      .map((name) => `${path}/${name}`)
      .flatMap((inner) => (entryOf(this.at(inner))?.isDirectory() ? this.filesIn(inner) : [inner]));
  }

  /** A file system that ignores case finds a renamed file under both of its names. */
  private hasExactName(path: string): boolean {
    if (this.spellings.get(caseFolded(path)) === 1) return true;
    const folders = ['', ...foldersAbove(path)];
    return path
      .split('/')
      .every((name, index) => this.namesIn(folders[index] ?? '').includes(name));
  }
}

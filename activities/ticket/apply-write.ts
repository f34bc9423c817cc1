import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { foldersAbove } from '../../rules/gate/paths.js';
import { codeOf, messageOf } from '../../schemas/errors.js';
import { entryOf, type PathHash, type UserCheckout } from './apply-checkout.js';

// All of this is synchronous, so that no other code runs while the checkout is half-written.

export type StepSide = 'before' | 'after';

/** One path of the change. Both sides are the same if the checkout had the new content already. */
export interface ApplyStep extends Record<StepSide, PathHash> {
  number: number;
  path: string;
}

export interface BlockedPath {
  path: string;
  why: string;
}

export class WriteFailed extends Error {
  constructor(
    readonly path: string,
    cause: unknown,
  ) {
    super(`could not be written (${codeOf(cause) ?? messageOf(cause)})`, { cause });
  }
}

export function blockedPaths(checkout: UserCheckout, path: string, to: PathHash): BlockedPath[] {
  return checkout.blockers(path, to).map((other) => ({
    path: other,
    why: path.startsWith(`${other}/`)
      ? 'is a link or a file where the change needs a folder'
      : 'lies in a folder that the change replaces with a file',
  }));
}

export function copyPath(folder: string, { number }: ApplyStep, side: StepSide): string {
  return join(folder, `${number}.${side}`);
}

export function copyEntry(from: fs.PathLike, to: string): void {
  const entry = fs.lstatSync(from);
  if (entry.isSymbolicLink()) {
    fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to);
    return;
  }
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
  if (process.getuid?.() === 0) fs.chownSync(to, entry.uid, entry.gid);
  const file = fs.openSync(to, 'r');
  try {
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}

/** Two mounts of one device refuse a rename too, and say so before they look for the file. */
function canRename(folder: string, root: string): boolean {
  try {
    fs.renameSync(join(folder, 'no-such-file'), join(root, 'no-such-file'));
  } catch (error) {
    if (codeOf(error) === 'EXDEV') return false;
  }
  return fs.statSync(folder).dev === fs.statSync(root).dev;
}

/** Provides a folder on the checkout's mount, for renames. It is inside the checkout only if need be. */
export function withStagingFolder<T>(
  folder: string,
  root: string,
  work: (staging: string) => T,
): T {
  const inside = join(root, `.cih-${basename(folder)}`);
  const staging = canRename(folder, root) ? join(folder, 'depot') : inside;
  fs.rmSync(staging, { recursive: true, force: true });
  try {
    fs.mkdirSync(staging);
    fs.writeFileSync(join(staging, '.gitignore'), '*\n');
    return work(staging);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

function removeIfEmpty(checkout: UserCheckout, folder: string): void {
  if (checkout.blockerOf(folder)) return;
  try {
    fs.rmdirSync(checkout.at(folder));
  } catch {
    // It holds other files, or has gone already.
  }
}

/** Fails at the first file, so it can remove only folders. */
function removeFolders(checkout: UserCheckout, folder: string): void {
  if (!entryOf(checkout.at(folder))?.isDirectory()) return;
  for (const name of checkout.namesIn(folder)) removeFolders(checkout, `${folder}/${name}`);
  fs.rmdirSync(checkout.at(folder));
}

function atPath(path: string, act: () => void): void {
  try {
    act();
  } catch (error) {
    throw new WriteFailed(path, error);
  }
}

/** Brings the `pending` steps to that side, whose files are in `staging`. Each file moves atomically. */
export function move(
  checkout: UserCheckout,
  { steps, pending }: { steps: ApplyStep[]; pending: ApplyStep[] },
  side: StepSide,
  staging: string,
): void {
  const needed = new Set(steps.flatMap((step) => (step[side] ? foldersAbove(step.path) : [])));
  const emptied = steps
    .flatMap((step) => (step[side] || step.before === step.after ? [] : foldersAbove(step.path)))
    .filter((folder) => !needed.has(folder));

  for (const { path } of pending.filter((step) => !step[side])) {
    atPath(path, () => fs.unlinkSync(checkout.at(path)));
  }
  for (const folder of [...new Set(emptied)].sort().reverse()) removeIfEmpty(checkout, folder);

  for (const step of pending.filter((each) => each[side])) {
    const { path } = step;
    atPath(path, () => {
      if (checkout.blockerOf(path)) throw new Error('a link or a file is in its way');
      const missing = foldersAbove(path).filter((folder) => !entryOf(checkout.at(folder)));
      for (const folder of missing) fs.mkdirSync(checkout.at(folder));
      removeFolders(checkout, path);
      const isNew = step[side === 'after' ? 'before' : 'after'] === null;
      if (isNew && entryOf(checkout.at(path))) throw new Error('another file has that name');
      fs.renameSync(copyPath(staging, step, side), checkout.at(path));
    });
  }
}

import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { syncPath } from '../../system/sync.js';
import { under, withScratch } from '../git/folders.js';
import { gitIn } from '../git/git.js';
import type { RawChange } from '../git/read.js';
import { entryOf, type PathHash, pathHashOf, UserCheckout } from './apply-checkout.js';
import { blobsOf, checkOutFiles, conversionOf } from './apply-convert.js';
import {
  type ApplyStep,
  type BlockedPath,
  blockedPaths,
  copyEntry,
  copyPath,
} from './apply-write.js';

type ApplyPlan = { steps: ApplyStep[] } | { blocked: BlockedPath[] };

const KINDS: Record<string, string> = { 100644: 'file', 100755: 'executable', 120000: 'link' };
const NO_FILE = '000000';
// Other file systems take these for `.git` too.
const GIT_FOLDER = /(^|\/)(\.git[. ]*|git~1|\.\.?)(\/|$)/i;

function unwritable({ path, mode, oldMode }: RawChange): BlockedPath[] {
  if (GIT_FOLDER.test(path)) return [{ path, why: "lies in git's own folder" }];
  const isSubmodule = [mode, oldMode].includes('160000');
  return isSubmodule ? [{ path, why: 'is a submodule, which cih does not move' }] : [];
}

/** A rewritten file keeps its owner and its permissions, except for a changed executable bit. */
function keepPermissions(file: Buffer, old: fs.Stats | null, { mode, oldMode }: RawChange): void {
  if (!old?.isFile() || !entryOf(file)?.isFile()) return;
  const bits = old.mode & 0o777;
  const changed = mode === '100755' ? bits | ((bits & 0o444) >> 2) : bits & ~0o111;
  fs.chmodSync(file, mode === oldMode ? bits : changed);
  if (process.getuid?.() === 0) fs.chownSync(file, old.uid, old.gid);
}

function whatTheUserDid(hash: PathHash, { status }: RawChange): string {
  if (hash === null) return 'was deleted';
  return status === 'added' ? 'was created' : 'was changed';
}

/** Compares the checkout with the change, and copies both sides of each file to `folder`. */
export async function planSteps(
  project: Project,
  change: { commit: string; changes: RawChange[] },
  folder: string,
): Promise<ApplyPlan> {
  const { changes } = change;
  const refused = changes.flatMap(unwritable);
  if (refused.length > 0) return { blocked: refused };

  return withScratch(project, async (scratch) => {
    const conversion = await conversionOf(project, scratch);
    const tree = join(scratch, 'tree');
    await checkOutFiles(project, change, conversion, tree);

    const paths = changes.map(({ path }) => path);
    const checkout = new UserCheckout(project.target.root, changes);
    const hashes = new Map(paths.map((path) => [path, checkout.hashAt(path)]));
    const plain = paths.filter((path) => /^(file|executable) /.test(hashes.get(path) ?? ''));
    const blobs = await blobsOf(project, plain, conversion);

    const matches = async (path: string, mode: string, blob: string): Promise<boolean> => {
      const hash = hashes.get(path) ?? null;
      if (hash === null || mode === NO_FILE) return hash === null && mode === NO_FILE;
      if (hash.startsWith('link ')) {
        return mode === '120000' && hash === `link ${await linkTarget(project, blob)}`;
      }
      const modeFits = !conversion.fileMode || hash.startsWith(`${KINDS[mode]} `);
      return modeFits && (blobs.get(path)?.includes(blob) ?? false);
    };

    const steps: ApplyStep[] = [];
    const blocked: BlockedPath[] = [];
    for (const [number, each] of changes.entries()) {
      const { path, status } = each;
      const before = hashes.get(path) ?? null;
      const isDeleted = status === 'deleted';
      const newFile = under(tree, path);
      if (!isDeleted) keepPermissions(newFile, before ? entryOf(checkout.at(path)) : null, each);
      const after = isDeleted ? null : pathHashOf(newFile);
      if (!isDeleted && after === null) {
        blocked.push({ path, why: 'has a name that git does not write' });
        continue;
      }

      const newMode = isDeleted ? NO_FILE : each.mode;
      const isNew = before === after || (await matches(path, newMode, each.after));
      const step = { number, path, before, after: isNew ? before : after };
      if (!isNew && !(await matches(path, each.oldMode, each.before))) {
        blocked.push({ path, why: whatTheUserDid(before, each) });
      }
      blocked.push(...blockedPaths(checkout, path, step.after));
      steps.push(step);
    }
    if (blocked.length > 0) return { blocked };

    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const step of steps.filter(({ before, after }) => before !== after)) {
      if (step.before) copyEntry(checkout.at(step.path), copyPath(folder, step, 'before'));
      if (step.after) copyEntry(under(tree, step.path), copyPath(folder, step, 'after'));
    }
    await syncPath(folder);
    return { steps };
  });
}

function linkTarget(project: Project, blob: string): Promise<string> {
  return gitIn(project).run(['cat-file', 'blob', blob], { encoding: 'latin1' });
}

import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { syncPath } from '../../system/sync.js';
import { under, withScratch } from '../git/folders.js';
import { gitIn } from '../git/git.js';
import type { RawChange } from '../git/read.js';
import { entryOf, type PathHash, pathHashOf, UserCheckout } from './apply-checkout.js';
import { blobsOf, conversionOf, materialise } from './apply-convert.js';
import {
  type ApplyStep,
  type BlockedPath,
  blockedPaths,
  copyEntry,
  keptAt,
} from './apply-write.js';

export type ApplyPlan = { steps: ApplyStep[] } | { obstacles: BlockedPath[] };

const KINDS: Record<string, string> = { 100644: 'file', 100755: 'executable', 120000: 'link' };
const NO_FILE = '000000';
// Other file systems take these for `.git` too.
const GIT_FOLDER = /(^|\/)(\.git[. ]*|git~1|\.\.?)(\/|$)/i;

function unwritable({ path, mode, oldMode }: RawChange): BlockedPath[] {
  if (GIT_FOLDER.test(path)) return [{ path, why: "lies in git's own folder" }];
  const isSubmodule = [mode, oldMode].includes('160000');
  return isSubmodule ? [{ path, why: 'is a submodule, which cih does not move' }] : [];
}

/** A rewritten file keeps its owner and its permissions, but for a changed executable bit. */
function inherit(file: Buffer, old: fs.Stats | null, { mode, oldMode }: RawChange): void {
  if (!old?.isFile() || !entryOf(file)?.isFile()) return;
  const bits = old.mode & 0o777;
  const changed = mode === '100755' ? bits | ((bits & 0o444) >> 2) : bits & ~0o111;
  fs.chmodSync(file, mode === oldMode ? bits : changed);
  if (process.getuid?.() === 0) fs.chownSync(file, old.uid, old.gid);
}

function whatTheUserDid(print: PathHash, { status }: RawChange): string {
  if (print === null) return 'was deleted';
  return status === 'added' ? 'was created' : 'was changed';
}

/** Compares the checkout with the change, and keeps both sides of each file in `folder`. */
export async function planSteps(
  project: Project,
  change: { commit: string; changes: RawChange[] },
  folder: string,
): Promise<ApplyPlan> {
  const { changes } = change;
  const refused = changes.flatMap(unwritable);
  if (refused.length > 0) return { obstacles: refused };

  return withScratch(project, async (scratch) => {
    const conversion = await conversionOf(project, scratch);
    const tree = join(scratch, 'tree');
    await materialise(project, change, conversion, tree);

    const paths = changes.map(({ path }) => path);
    const checkout = new UserCheckout(project.target.root, paths);
    const prints = new Map(paths.map((path) => [path, checkout.print(path)]));
    const plain = paths.filter((path) => /^(file|executable) /.test(prints.get(path) ?? ''));
    const blobs = await blobsOf(project, plain, conversion);

    const holds = async (path: string, mode: string, blob: string): Promise<boolean> => {
      const print = prints.get(path) ?? null;
      if (print === null || mode === NO_FILE) return print === null && mode === NO_FILE;
      if (print.startsWith('link ')) {
        return mode === '120000' && print === `link ${await linkIn(project, blob)}`;
      }
      const modeFits = !conversion.fileMode || print.startsWith(`${KINDS[mode]} `);
      return modeFits && (blobs.get(path)?.includes(blob) ?? false);
    };

    const steps: ApplyStep[] = [];
    const obstacles: BlockedPath[] = [];
    for (const [number, each] of changes.entries()) {
      const { path, status } = each;
      const before = prints.get(path) ?? null;
      const fresh = under(tree, path);
      if (status !== 'deleted') inherit(fresh, before ? entryOf(checkout.at(path)) : null, each);
      const after = status === 'deleted' ? null : pathHashOf(fresh);
      if (status !== 'deleted' && after === null) {
        obstacles.push({ path, why: 'has a name that git does not write' });
        continue;
      }

      const newMode = status === 'deleted' ? NO_FILE : each.mode;
      const isNew = before === after || (await holds(path, newMode, each.after));
      const step = { number, path, before, after: isNew ? before : after };
      if (!isNew && !(await holds(path, each.oldMode, each.before))) {
        obstacles.push({ path, why: whatTheUserDid(before, each) });
      }
      obstacles.push(...blockedPaths(checkout, path, step.after));
      steps.push(step);
    }
    if (obstacles.length > 0) return { obstacles };

    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const step of steps.filter(({ before, after }) => before !== after)) {
      if (step.before) copyEntry(checkout.at(step.path), keptAt(folder, step, 'before'));
      if (step.after) copyEntry(under(tree, step.path), keptAt(folder, step, 'after'));
    }
    await syncPath(folder);
    return { steps };
  });
}

function linkIn(project: Project, blob: string): Promise<string> {
  return gitIn(project).run(['cat-file', 'blob', blob], { encoding: 'latin1' });
}

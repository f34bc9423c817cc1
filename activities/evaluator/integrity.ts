import { lstat, readdir, readFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { isIsolated } from '../../rules/optimize/entrypoints.js';
import { isImportable, shadows } from '../../rules/optimize/evaluator-access.js';
import { isOfCandidate, liesIn } from '../../rules/optimize/paths.js';
import { sha256 } from '../../system/sha256.js';
import { removeTree } from '../git/folders.js';
import type { Rule } from '../sandbox/rules.js';
import type { Copy } from './copy.js';
import { CandidateFailure, type EvaluationStage } from './failure.js';

type Stamps = Copy['stamps'];

/** Each costs a mount at every start. The files beyond these are still verified. */
const MOST_MOUNTS = 100;

const TAMPERED =
  'The candidate changed or shadowed files that it is evaluated with. It may not write to them, nor to its own.';

/** No program can set a file's ctime, so even a file that was changed and put back shows. */
export async function stampsIn(tree: string): Promise<Stamps> {
  const stamps: Stamps = new Map();
  const visit = async (path: string): Promise<void> => {
    const found = await lstat(join(tree, path), { bigint: true }).catch(() => null);
    if (found?.isDirectory()) {
      const names = await readdir(join(tree, path)).catch(() => []);
      await Promise.all(names.map((name) => visit(join(path, name))));
    } else if (found) {
      const kind = found.isFile() ? 'file' : 'other';
      stamps.set(path, `${kind} ${found.ino} ${found.size} ${found.mtimeNs} ${found.ctimeNs}`);
    }
  };
  await visit('');
  return stamps;
}

function changedSince(stamps: Stamps, now: Stamps): string[] {
  return [...stamps.keys()].filter((path) => now.get(path) !== stamps.get(path));
}

export async function isIntact({ stamps, tree }: Copy): Promise<boolean> {
  return changedSince(stamps, await stampsIn(tree)).length === 0;
}

/** The baseline may write anything, as that is how cih learns what the evaluator writes. */
export function readOnly({ stamps, tree, isBaseline }: Copy): Rule[] {
  if (isBaseline) return [];
  const depth = (path: string): number => path.split('/').length;
  return [...stamps.keys()]
    .filter((path) => stamps.get(path)?.startsWith('file'))
    .sort((one, other) => depth(one) - depth(other))
    .slice(0, MOST_MOUNTS)
    .map((path) => ({ path: join(tree, path), access: 'read' }));
}

/** Removes new files that a later run could import in the place of a real module. */
async function removeStrayModules(
  copy: Copy,
  stage: EvaluationStage,
  added: string[],
  usual: string[],
): Promise<void> {
  const { context, frozen, tree } = copy;
  const modules = frozen.files.map(([path]) => relative(tree, join(copy.evaluatorRoot, path)));
  const known = new Set(copy.isBaseline ? added : usual);
  const strays = added.filter(
    (path) => !known.has(path) && isImportable(path) && !isOfCandidate(context.problem, path),
  );

  const shadow = strays.find((path) => shadows(path, modules));
  if (shadow) throw new CandidateFailure(stage, TAMPERED, `The candidate made ${shadow}.`);

  const isBuilt = (path: string): boolean => stage === 'build' && basename(path).endsWith('.so');
  const compiled = added.filter((path) => /(^|\/)__pycache__\/.*\.pyc$/.test(path));
  for (const path of [...compiled, ...strays.filter((path) => !isBuilt(path))]) {
    await removeTree(join(tree, path));
  }
}

/** A build may touch or chmod what it likes, so here the bytes count. */
async function isRewritten({ frozen, tree }: Copy, path: string, now: Stamps): Promise<boolean> {
  if (!now.get(path)?.startsWith('file')) return true;
  const bytes = await readFile(join(tree, path)).catch(() => null);
  return !bytes || sha256(bytes) !== frozen.files.find(([name]) => name === path)?.[1];
}

/** Verifies what the build did since `before`, and stamps the files, which must not change after it. */
export async function verifyBuild(copy: Copy, before: Stamps): Promise<void> {
  const { context, behaviour, tree } = copy;
  const now = await stampsIn(tree);
  const added = [...now.keys()].filter((path) => !before.has(path));
  const isolated = isIsolated(context.problem);
  const isOwn = (path: string): boolean =>
    isolated
      ? liesIn(path, relative(tree, copy.candidateRoot))
      : isOfCandidate(context.problem, path);

  const touched = changedSince(before, now).filter((path) => !isOwn(path));
  const rewritten: string[] = [];
  for (const path of touched) if (await isRewritten(copy, path, now)) rewritten.push(path);
  if (copy.isBaseline) {
    // A product that came out the same as the one in the user's folder is a product all the same.
    const written = (stamp = '') => stamp.split(' ').slice(0, -1).join();
    const remade = touched.filter((path) => written(before.get(path)) !== written(now.get(path)));
    behaviour.builds = [...new Set([...rewritten, ...remade, ...added])];
  }

  const unusual = rewritten.filter((path) => !behaviour.builds.includes(path));
  if (unusual.length > 0)
    throw new CandidateFailure('build', TAMPERED, `The build changed ${unusual.join(', ')}.`);
  if (!isolated) await removeStrayModules(copy, 'build', added, behaviour.builds);

  copy.stamps = await stampsIn(tree);
  for (const path of behaviour.writes) copy.stamps.delete(path);
}

/** Checks, after each run in a copy, that the run changed only what the baseline does. */
export async function verifyRun(copy: Copy, stage: EvaluationStage): Promise<void> {
  const { stamps, behaviour, tree } = copy;
  const now = await stampsIn(tree);
  const changed = changedSince(stamps, now);
  const added = [...now.keys()].filter((path) => !stamps.has(path));

  if (copy.isBaseline) {
    behaviour.writes = [...new Set([...behaviour.writes, ...changed, ...added])];
    for (const path of changed) stamps.delete(path);
  } else if (changed.length > 0) {
    throw new CandidateFailure(stage, TAMPERED, `A run changed ${changed.join(', ')}.`);
  }

  // The evaluator may keep files from run to run. A candidate that runs alone may not.
  const isAlone = (path: string): boolean =>
    isIsolated(copy.context.problem) && liesIn(join(tree, path), copy.candidateRoot);
  for (const path of added.filter(isAlone)) await removeTree(join(tree, path));
  const kept = added.filter((path) => !isAlone(path));
  await removeStrayModules(copy, stage, kept, behaviour.writes);
}

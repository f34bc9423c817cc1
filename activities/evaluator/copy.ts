import { mkdir, readFile, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isIsolated } from '../../rules/optimize/entrypoints.js';
import { Refusal } from '../../schemas/errors.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Candidate, Remarks } from '../../schemas/optimize/evaluation.js';
import { listIfPresent } from '../../system/files.js';
import { sha256 } from '../../system/sha256.js';
import { removeTree } from '../git/folders.js';
import type { Scope } from '../process/scope.js';
import { type BaselineBehaviour, baselineBehaviourOf, noBehaviour } from './baseline-behaviour.js';
import { type CandidateFile, candidateFiles } from './candidate.js';
import { writeLike } from './freeze.js';
import { evaluationPaths, type Frozen, frozenOf, withEvaluationLock } from './records.js';

/** Where one candidate is built, checked and measured. */
export interface Copy {
  context: EvaluationContext;
  scope: Scope;
  frozen: Frozen;
  files: CandidateFile[];
  behaviour: BaselineBehaviour;
  /** True while the baseline is first evaluated, which fills in `behaviour`. */
  isBaseline: boolean;
  /** Holds `tree`, and what cih knows of it. */
  folder: string;
  /** Holds the two roots, which are one folder unless the problem is isolated. */
  tree: string;
  candidateRoot: string;
  evaluatorRoot: string;
  /** A stamp for each file in `tree` that must stay as it is. */
  stamps: Map<string, string>;
  /** The wall time of the candidate's slowest run so far, in seconds. */
  slowest: number;
}

/** How an evaluator is run. Both methods take a built copy, and may throw a `CandidateFailure`. */
export interface EvaluatorProtocol {
  check(copy: Copy, seed: number): Promise<Remarks>;
  measure(copy: Copy): Promise<Remarks & { score: number }>;
}

export async function copyFor(
  context: EvaluationContext,
  candidate: Candidate,
  scope: Scope,
  isBaseline = false,
): Promise<Copy> {
  const folder = join(evaluationPaths(context).copies, candidate.id);
  const tree = join(folder, 'tree');
  const root = (name: string): string => (isIsolated(context.problem) ? join(tree, name) : tree);
  return {
    context,
    scope,
    isBaseline,
    behaviour: isBaseline ? noBehaviour() : await baselineBehaviourOf(context),
    frozen: await frozenOf(context),
    files: await candidateFiles(context.project, candidate.commit),
    folder,
    tree,
    candidateRoot: root('candidate'),
    evaluatorRoot: root('evaluator'),
    stamps: new Map(),
    slowest: 0,
  };
}

/** Without a sandbox, a candidate can reach the frozen files too. The user's originals are the fallback. */
async function copyFrozenFile(copy: Copy, path: string, digest: string): Promise<void> {
  const { context, evaluatorRoot } = copy;
  const frozen = join(evaluationPaths(context).evaluator, path);
  for (const source of [frozen, join(context.project.target.root, path)]) {
    const bytes = await readFile(source).catch(() => null);
    if (bytes && sha256(bytes) === digest) {
      return writeLike(join(evaluatorRoot, path), bytes, await stat(source));
    }
  }
  throw new Refusal(`${frozen} has changed since the run began; put it back, or start anew`);
}

export async function populate(copy: Copy): Promise<void> {
  const { frozen, evaluatorRoot, candidateRoot } = copy;
  await removeTree(copy.folder);
  for (const path of frozen.folders) await mkdir(join(evaluatorRoot, path), { recursive: true });
  for (const [path, digest] of frozen.files) await copyFrozenFile(copy, path, digest);
  for (const [path, destination] of frozen.links)
    await symlink(destination, join(evaluatorRoot, path));

  for (const { path, bytes, executable } of copy.files) {
    const file = join(candidateRoot, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, bytes, { mode: executable ? 0o755 : 0o644 });
  }
}

/** Frees the disk. A candidate whose copy is needed after all gets a new one. */
export async function discardCopies(context: EvaluationContext, keepIds: string[]): Promise<void> {
  const { copies } = evaluationPaths(context);
  await withEvaluationLock(context, async () => {
    for (const id of await listIfPresent(copies)) {
      if (!keepIds.includes(id)) await removeTree(join(copies, id));
    }
  });
}

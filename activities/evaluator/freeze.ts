import type { Stats } from 'node:fs';
import { lstat, mkdir, readdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { isOfCandidate, liesIn } from '../../rules/optimize/paths.js';
import { wordsIn } from '../../rules/optimize/remarks.js';
import { BadInput, codeOf, messageOf } from '../../schemas/errors.js';
import type { EvaluationContext } from '../../schemas/optimize/context.js';
import type { Candidate } from '../../schemas/optimize/evaluation.js';
import { statAt } from '../../system/files.js';
import { realPath } from '../../system/paths.js';
import { sha256 } from '../../system/sha256.js';
import { syncTree } from '../../system/sync.js';
import { removeTree } from '../git/folders.js';
import { ensureClone, gitIn } from '../git/index.js';
import { isRewrittenByTools } from '../git/tool-caches.js';
import type { Scope } from '../process/scope.js';
import { isInstallation } from '../sandbox/held-out.js';
import { markedFiles } from './blocks.js';
import { commitCandidate, whyNoCandidate } from './candidate.js';
import { pythonFor } from './python.js';
import { computeOnce, evaluationPaths, type Frozen } from './records.js';

const MOST_ENTRIES = 20_000;
const MOST_MIB = 512;
const LARGEST_SCRIPT = 2 ** 20;

interface Survey extends Pick<Frozen, 'folders' | 'links'> {
  files: { path: string; found: Stats }[];
}

/** Writes a file with the mode and the time of another, as `make` goes by the time. */
export async function writeLike(path: string, bytes: Buffer, like: Stats): Promise<void> {
  await writeFile(path, bytes, { mode: like.mode | 0o600 });
  await utimes(path, like.atime, new Date(Math.min(like.mtimeMs, Date.now() - 2000)));
}

async function survey({ project, problem }: EvaluationContext, root: string): Promise<Survey> {
  const all: Survey = { files: [], folders: [], links: [] };
  const stateDir = realPath(project.stateDir);
  let size = 0;

  const visit = async (path: string): Promise<void> => {
    const whole = join(root, path);
    const own = isOfCandidate(problem, path);
    if (/(^|\/)(\.git|__pycache__)$/.test(path) || whole === stateDir) return;
    if (own && (isRewrittenByTools(path) || isInstallation(whole))) return;

    const real = realPath(whole);
    const found = own ? await lstat(whole) : await statAt(whole);
    if (!found) return;
    if (!own && real !== whole && liesIn(real, root)) {
      all.links.push([path, relative(dirname(whole), real) || '.']);
    } else if (found.isDirectory() && (real !== whole || (path && isInstallation(whole)))) {
      all.links.push([path, real]);
    } else if (found.isDirectory()) {
      if (!own) all.folders.push(path);
      for (const name of (await readdir(whole)).sort()) await visit(join(path, name));
    } else if (found.isFile() || found.isSymbolicLink()) {
      all.files.push({ path, found });
      size += found.size;
    }
    if (size > MOST_MIB * 2 ** 20 || all.files.length + all.folders.length > MOST_ENTRIES) {
      throw new BadInput(
        `the problem's folder ${root} holds more than ${MOST_ENTRIES} files or ${MOST_MIB} MiB; ` +
          'give the problem a folder of its own, and link to folders of large data from it',
      );
    }
  };
  await visit('');
  return all;
}

async function baselineFrom(
  context: EvaluationContext,
  root: string,
  files: Survey['files'],
): Promise<Candidate> {
  const entries = files.map(({ path, found }) => {
    const plain = found.mode & 0o100 ? '100755' : '100644';
    return { path, size: found.size, mode: found.isFile() ? plain : '120000' };
  });
  const fault = whyNoCandidate(context, entries);
  if (fault) throw new BadInput(`the candidate in ${root} cannot be used: ${fault}`);

  const quoted = files.map(({ path }) => `${JSON.stringify(join(root, path))}\n`);
  const args = ['hash-object', '-w', '--no-filters', '--stdin-paths'];
  const objects = (await gitIn(context.project).line(args, { input: quoted.join('') })).split('\n');
  const hashed = entries.map((entry, index) => ({ ...entry, object: objects[index] ?? '' }));
  return commitCandidate(context.project, hashed);
}

async function freeze(context: EvaluationContext): Promise<Frozen> {
  const root = realPath(context.project.target.root);
  const { evaluator } = evaluationPaths(context);
  const { files: all, folders, links } = await survey(context, root);
  const isOwn = ({ path }: { path: string }) => isOfCandidate(context.problem, path);

  await removeTree(evaluator);
  for (const folder of folders) await mkdir(join(evaluator, folder), { recursive: true });
  const files: Frozen['files'] = [];
  const words = new Set<string>();
  for (const { path, found } of all.filter((file) => !isOwn(file))) {
    const bytes = await readFile(join(root, path));
    await writeLike(join(evaluator, path), bytes, found);
    files.push([path, sha256(bytes)]);
    if (bytes.length <= LARGEST_SCRIPT && bytes.includes('feedback'))
      for (const word of wordsIn(bytes.toString())) words.add(word);
  }
  await syncTree(evaluator);
  const baseline = await baselineFrom(context, root, all.filter(isOwn));
  const marked = await markedFiles(context.project, baseline);
  return { baseline, marked, feedbackWords: [...words], files, folders, links };
}

/** Freezes the problem's folder, so that later edits change nothing, and gives the baseline. */
export async function freezeProblem(context: EvaluationContext, scope: Scope): Promise<Candidate> {
  await pythonFor(context, scope);
  await ensureClone(context.project, [], scope);
  const file = evaluationPaths(context).frozen;
  try {
    return (await computeOnce(context, file, scope, () => freeze(context))).baseline;
  } catch (error) {
    if (codeOf(error) !== 'EACCES') throw error;
    throw new BadInput(`the problem's folder cannot be copied: ${messageOf(error)}`);
  }
}

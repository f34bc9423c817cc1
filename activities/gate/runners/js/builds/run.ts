import { cp, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { glob } from 'tinyglobby';
import { isUnder } from '../../../../../rules/gate/outcomes.js';
import { statePaths } from '../../../../../state/paths.js';
import { readDisposable, store } from '../../../../../system/files.js';
import { realPath } from '../../../../../system/paths.js';
import { removeTree } from '../../../../git/folders.js';
import { shell } from '../../../../process/run.js';
import { launch, outputTail } from '../../../launch.js';
import { digest } from '../../../test-checkout.js';
import { readable } from '../../reported.js';
import type { SuiteRequest, SuiteResult, TestCheckout } from '../../runner.js';
import { sourceAmong } from '../ids.js';
import { manifestIn, pathFrom } from '../installed.js';
import type { Sources } from '../suite.js';
import { type Files, filesIn } from './files.js';
import type { Build, BuildPlan } from './plan.js';

/** Base, head, and head with probes, and the same for the next change. */
const BUILDS_KEPT = 6;

/** All tracked files count, but for the suite's own when another package is built. */
async function inputsOf(
  { folder }: Build,
  files: Files,
  { root, cwd }: TestCheckout,
): Promise<string> {
  const own = relative(root, cwd);
  const isApart = !isUnder(folder, own) && !isUnder(own, folder);
  const counts = (path: string): boolean => !(isApart && isUnder(path, own));
  const edits = files.modified
    .filter(counts)
    .map(async (path) => [path, await readFile(join(root, path), 'latin1').catch(() => null)]);
  return digest(
    [...files.tracked].filter(([path]) => counts(path)),
    await Promise.all(edits),
  );
}

/** Copies of what one build wrote in one worktree, by its inputs. Output may hold absolute paths. */
class Outputs {
  private readonly folder: string;

  constructor(
    build: Build,
    private readonly checkout: TestCheckout,
  ) {
    const name = digest(checkout.root, checkout.packages, build.folder, build.command);
    this.folder = join(statePaths(checkout.project.stateDir).cache, 'gate', 'builds', name);
  }

  private async copy(from: string, to: string, paths: string[]): Promise<void> {
    for (const path of paths)
      await cp(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true });
  }

  async restore(inputs: string): Promise<string[] | null> {
    const kept = await readDisposable<Record<string, string[]>>(join(this.folder, 'index'));
    const paths = kept?.[inputs] ?? null;
    if (paths) await this.copy(join(this.folder, inputs), this.checkout.root, paths);
    return paths;
  }

  async keep(inputs: string, paths: string[]): Promise<void> {
    const index = join(this.folder, 'index');
    const old = Object.entries((await readDisposable<Record<string, string[]>>(index)) ?? {});
    await removeTree(join(this.folder, inputs));
    await this.copy(this.checkout.root, join(this.folder, inputs), paths);
    await store(index, Object.fromEntries([...old.slice(1 - BUILDS_KEPT), [inputs, paths]]));
    for (const [dropped] of old.slice(0, 1 - BUILDS_KEPT))
      await removeTree(join(this.folder, dropped));
  }
}

/** Gives the paths that it wrote, or the suite's result if it fails. */
async function runBuild(
  build: Build,
  files: Files,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<string[] | SuiteResult> {
  const outputs = new Outputs(build, checkout);
  const inputs = await inputsOf(build, files, checkout);
  const restored = await outputs.restore(inputs);
  if (restored) return restored;

  const cwd = join(checkout.root, build.folder);
  const { name = '', version = '' } = await manifestIn(cwd);
  const env = {
    PATH: pathFrom(cwd, checkout),
    npm_package_name: name,
    npm_package_version: version,
  };
  const before = await filesIn(checkout);
  const { timeoutSeconds } = request;
  const ran = await launch(checkout, { argv: shell(build.command), cwd, env, timeoutSeconds });
  if (ran.exitCode !== 0) {
    const output = outputTail(ran, 2500);
    const cause = output.split('\n').find((line) => /error/i.test(line)) ?? '';
    const summary = `the build of ${name || build.folder || 'the package'}, "${build.command}"`;
    if (ran.ending === 'timeout')
      return { kind: 'timeout', cause: `the time ran out in ${summary}` };
    const message = readable(`${summary}, fails: ${cause}\n${output}`, checkout);
    const path = relative(checkout.root, checkout.cwd);
    return { kind: 'complete', tests: [], loadFailures: [{ path, message }], testFiles: [] };
  }

  const after = await filesIn(checkout);
  const written = after.untracked.filter((path) => !before.untracked.includes(path));
  // A copy would lack what the build did to files that were there already.
  const isWhole = written.length > 0 && after.modified.length === before.modified.length;
  if (isWhole && !request.mutant) await outputs.keep(inputs, written);
  return written;
}

/** Leaves the checkout with fresh output, and gives the source of each file in the suite's own. */
export async function runBuilds(
  { builds, stale, files }: BuildPlan,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<Sources | SuiteResult> {
  const { root } = checkout;
  // A link in the checkout must not lead cih out of it.
  const isPlain = (path: string): boolean =>
    realPath(join(root, path, '..')) === join(root, path, '..');
  for (const path of stale.filter(isPlain)) await removeTree(join(root, path));

  const own = relative(root, checkout.cwd);
  const code = [...files.tracked.keys()].filter((path) => isUnder(path, own));
  const sources: Sources = new Map();
  for (const build of builds) {
    const written = await runBuild(build, files, request, checkout);
    if (!Array.isArray(written)) return written;
    if (build.folder !== own) continue;
    for (const file of await glob(written, { cwd: root, followSymbolicLinks: false })) {
      const source = /\.[cm]?js$/.test(file) && sourceAmong(code, file);
      if (source) sources.set(file, source);
    }
  }
  return sources;
}

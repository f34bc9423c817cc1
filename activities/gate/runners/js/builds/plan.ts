// Decides which builds a package's tests need. Paths are from the top of the repo.
import { join, posix, relative } from 'node:path';
import { isUnder } from '../../../../../rules/gate/outcomes.js';
import { foldersAbove } from '../../../../../rules/gate/paths.js';
import { shellWord } from '../../../../../rules/text.js';
import { readOrEmpty } from '../../../../../system/files.js';
import { realPath } from '../../../../../system/paths.js';
import type { TestCheckout } from '../../runner.js';
import type { ScriptCall } from '../call.js';
import { installedFrom, manifestIn } from '../installed.js';
import { buildSteps, isCheck, type Manifest, type Step, stepsOf } from '../script.js';
import { type Files, filesIn } from './files.js';
import { type Imports, importsOfTests } from './imports.js';

export interface Build {
  folder: string;
  command: string;
  /** As people and agents can type it in the suite's folder. */
  typed: string;
}

export interface BuildPlan {
  /** Each after those that it needs. */
  builds: Build[];
  /** What earlier builds have left, such as that of `setup_command`. */
  stale: string[];
  files: Files;
}

const SCRIPTS = ['build', 'compile', 'prepare', 'prepack', 'prepublishOnly'];
const TSC_WRITES = /^(?![ \t]*\/[/*]).*"(?:outDir|tsBuildInfoFile)"\s*:\s*"([^"]+)"/gm;
const TSC_ONLY_CHECKS = /^(?![ \t]*\/[/*]).*"(?:noEmit|emitDeclarationOnly)"\s*:\s*true/m;
const RUNNER_CONFIG = /^((vite|vitest|jest|ava)\.(.*\.)?config\.|\.mocharc\.)/;

class Package {
  /** The untracked files that it is loaded from. */
  readonly builtEntries: string[];
  /** The untracked files and folders that its build is known to write. */
  readonly outputs: string[];

  constructor(
    readonly folder: string,
    readonly manifest: Manifest,
    private readonly root: string,
    private readonly files: Files,
  ) {
    const tracked = [...files.tracked.keys()];
    const folders = new Set(tracked.flatMap(foldersAbove));
    const isBuilt = (path: string): boolean =>
      !folders.has(path) && !['', '.js'].some((ending) => files.tracked.has(path + ending));
    const { main, exports, module, bin } = manifest;
    const entries = pathsIn([main, exports, exports ? null : module, bin]);
    this.builtEntries = entries.map((path) => this.at(path)).filter(isBuilt);

    const configs = this.texts(/^tsconfig.*\.json$/).join('\n');
    const written = [...configs.matchAll(TSC_WRITES)].map(([, path = '']) => path);
    const named = [...this.builtEntries, ...['dist', ...written].map((path) => this.at(path))];
    const topOf = (path: string): string[] =>
      path.includes('node_modules/') ? [path] : [...foldersAbove(path), path];
    const tops = named.flatMap((path) => topOf(path).find(isBuilt) ?? []);
    this.outputs = [...new Set(tops)].filter((path) => path !== '');
  }

  private at(path: string): string {
    return posix.join('/', this.folder, path.replace(/\*.*/, '')).slice(1).replace(/\/$/, '');
  }

  /** Of the tracked files in its own folder. */
  texts(name: RegExp): string[] {
    return [...this.files.tracked.keys()]
      .filter(
        (path) => posix.dirname(path) === (this.folder || '.') && name.test(posix.basename(path)),
      )
      .map((path) => readOrEmpty(join(this.root, path)));
  }

  /** `tsc` on the default config is a type check where that has it write no code. */
  withoutChecks(steps: Step[]): Step[] {
    const config = this.texts(/^tsconfig\.json$/).join();
    const emits = config.includes('"references"') || !TSC_ONLY_CHECKS.test(config);
    const isTypeCheck = ({ text }: Step): boolean =>
      !emits && /(^| )tsc( -b| --build| --clean)*$/.test(text);
    return steps.filter((step) => !isCheck(step) && !isTypeCheck(step));
  }

  /** The steps of its own script for building. */
  get buildScript(): Step[] {
    const { scripts } = this.manifest;
    const all = SCRIPTS.filter((name) => scripts?.[name]).map((name) => {
      const steps = this.withoutChecks(stepsOf(`npm run ${name}`, scripts));
      return /^pre/.test(name) ? buildSteps(steps) : steps;
    });
    return all.find((steps) => steps.length > 0) ?? [];
  }

  get stale(): string[] {
    const isCompiled = (path: string): boolean =>
      path.endsWith('.tsbuildinfo') ||
      this.files.tracked.has(path.replace(/\.([cm]?)js$/, '.$1ts'));
    const beside = this.files.untracked.filter(
      (path) => isUnder(path, this.folder) && isCompiled(path),
    );
    return [...this.outputs, ...beside];
  }
}

/** The paths in a manifest's fields, but for those of types, which no test loads. */
function pathsIn(value: unknown): string[] {
  if (typeof value === 'string') return /\.d\.[cm]?ts$/.test(value) ? [] : [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(pathsIn) : [];
}

/** Whether the tests are the package's build output, or load it. */
function usesOwnBuild(
  own: Package,
  imports: Imports,
  settings: string,
  mayBeBuilt: boolean,
): boolean {
  const mentions = (text: string): boolean =>
    own.outputs.some((path) => text.split(/[^\w.-]+/).includes(posix.basename(path)));
  const isLoaded = imports.self || imports.packages.has(own.manifest.name ?? '');
  if (isLoaded && own.builtEntries.length > 0) return true;
  if (imports.untracked.some((path) => own.outputs.some((output) => isUnder(path, output))))
    return true;
  // A mere word may be a path, so it counts where someone does build before the tests.
  return mayBeBuilt && [settings, ...imports.texts.values()].some(mentions);
}

class Planner {
  readonly plan: BuildPlan;
  private readonly seen = new Set<string>();
  private readonly folder: string;

  constructor(
    private readonly checkout: TestCheckout,
    private readonly files: Files,
  ) {
    this.plan = { builds: [], stale: [], files };
    this.folder = relative(checkout.root, checkout.cwd);
  }

  private async packageAt(folder: string): Promise<Package> {
    const { root } = this.checkout;
    return new Package(folder, await manifestIn(join(root, folder)), root, this.files);
  }

  private add(built: Package, { folder }: Package, steps: Step[]): void {
    if (steps.length === 0) return;
    this.plan.stale.push(...built.stale);
    const command = steps.map(({ text }) => text).join(' && ');
    if (this.plan.builds.some((one) => one.folder === folder && one.command === command)) return;
    const place =
      folder === this.folder
        ? ''
        : `cd ${shellWord(posix.relative(`/${this.folder}`, `/${folder}`))} && `;
    this.plan.builds.push({ folder, command, typed: `(${place}npx -c ${shellWord(command)})` });
  }

  /** The workspace's packages that this one needs, and theirs. `settings` may map some to source. */
  private async addDependencies(
    { folder, manifest }: Package,
    settings: string,
    imported = new Map<string, string>(),
  ): Promise<void> {
    const { root } = this.checkout;
    const declared = [manifest.dependencies, manifest.devDependencies, manifest.peerDependencies];
    const names = declared.flatMap((each) => Object.keys(each ?? {}));
    for (const [name, from] of [...names.map((name) => [name, folder] as const), ...imported]) {
      const installed = installedFrom(join(root, from), name, this.checkout);
      const home = installed && relative(root, realPath(installed));
      if (home === undefined || this.seen.has(home)) continue;
      if (!this.files.tracked.has(posix.join(home, 'package.json'))) continue;
      this.seen.add(home);

      const used = await this.packageAt(home);
      await this.addDependencies(used, settings);
      if (used.builtEntries.length === 0) continue;
      const isMapped = (line: string): boolean =>
        /\/src\b/.test(line) &&
        [name, name.replace(/\/.*/, '/(')].some((each) => line.includes(each));
      // With no build at all, a stale one still must not load.
      this.plan.stale.push(...used.stale);
      if (settings.split('\n').some(isMapped)) continue;
      const builder = used.buildScript.length > 0 ? used : await this.packageAt('');
      this.add(used, builder, builder.buildScript);
    }
  }

  async make(call: ScriptCall): Promise<BuildPlan> {
    const { root, project } = this.checkout;
    const own = await this.packageAt(this.folder);
    const isAlone = ![...this.files.tracked.keys()].some((path) => path.endsWith('/package.json'));
    const declared = buildSteps(own.withoutChecks(call.earlier));
    if (isAlone && declared.length + own.buildScript.length === 0) return this.plan;

    const imports = importsOfTests(root, this.folder, this.files);
    const { ava, jest, mocha } = own.manifest;
    const settings = [
      call.step,
      JSON.stringify([ava, jest, mocha], null, 1),
      ...own.texts(RUNNER_CONFIG),
    ].join('\n');
    this.seen.add(this.folder);
    await this.addDependencies(own, settings, imports.packages);

    // The user's own command builds.
    if (declared.some((step) => call.kept.includes(step))) {
      this.plan.stale.push(...own.stale);
      return this.plan;
    }
    const { setup_command, copy_files } = project.settings;
    const mayBeBuilt = declared.length > 0 || setup_command !== null || copy_files.length > 0;
    // A script's own build may also generate source, or compile tests that Node then finds itself.
    const isFound =
      /^node( -\S+)*$/.test(call.step) &&
      [...imports.texts.keys()].some((path) => /ts$/.test(path));
    const isNeeded =
      usesOwnBuild(own, imports, settings, mayBeBuilt) ||
      (declared.length > 0 && (imports.untracked.length > 0 || isFound));
    if (isNeeded) this.add(own, own, declared.length > 0 ? declared : own.buildScript);
    return this.plan;
  }
}

export async function planBuilds(call: ScriptCall, checkout: TestCheckout): Promise<BuildPlan> {
  return new Planner(checkout, await filesIn(checkout)).make(call);
}

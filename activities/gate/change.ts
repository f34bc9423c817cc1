import type { ChangeAnalysis } from '../../rules/gate/analysis.js';
import { type ClassifiedFile, pathsOf } from '../../rules/gate/change.js';
import { fileClassifier, type Layout } from '../../rules/gate/classify.js';
import { scriptsOf } from '../../rules/gate/commands.js';
import { forbiddenAmong } from '../../rules/gate/forbidden.js';
import { isUnder } from '../../rules/gate/outcomes.js';
import {
  foldersAbove,
  isProgram,
  LINT_SETTINGS,
  leavesRepo,
  matcher,
} from '../../rules/gate/paths.js';
import { MOST_ADDED_BYTES, refuse } from '../../rules/gate/refusals.js';
import type { Project } from '../../schemas/project.js';
import { pathOf } from '../git/git.js';
import { type ChangedFile, changedFiles, fileAt, gitIn, listFiles, overlay } from '../git/index.js';
import { fileSizes } from '../git/read.js';
import { analyze, withNewDoctests } from './analysis.js';
import { installersOf, withOldSettings } from './dependencies/settings.js';
import { type KindedFile, partsOf, withTestsOf } from './file-parts.js';
import type { CombinedSuite } from './suites/combined.js';

const LINK = '120000';

async function linksOut(project: Project, commit: string): Promise<string[]> {
  const links = new Map<string, string>();
  for (const entry of await gitIn(project).list(['ls-tree', '-r', '-z', commit])) {
    const path = pathOf(entry);
    if (entry.startsWith(LINK)) links.set(path, (await fileAt(project, commit, path)) ?? '');
  }
  return [...links.keys()].filter((link) => leavesRepo(link, links));
}

/** The changed files, or the refusal if there are none, or one is forbidden or links out of the repo. */
export async function validateChange(
  project: Project,
  base: string,
  head: string,
): Promise<ChangedFile[]> {
  const files = await changedFiles(project, base, head);
  if (files.length === 0) throw refuse.empty();

  const paths = files.map(({ path }) => path);
  const { settings, target } = project;
  const forbidden = forbiddenAmong(paths, settings.forbidden_paths, target.subfolder);
  if (forbidden.length > 0) throw refuse.forbidden(forbidden);

  if (files.some(({ mode }) => mode === LINK)) {
    const old = await linksOut(project, base);
    const out = await linksOut(project, head);
    const added = out.filter((link) => paths.includes(link) || !old.includes(link));
    if (added.length > 0) throw refuse.links(added);
  }
  return files;
}

/** A change with its files classified and analyzed, and the commits that mix its two sides. */
export class ClassifiedChange {
  files: ClassifiedFile[] = [];
  private analyzed?: { kinds: string; analysis: ChangeAnalysis };

  private constructor(
    private readonly suite: CombinedSuite,
    readonly base: string,
    readonly head: string,
    private readonly changed: ChangedFile[],
    private layout: Layout,
  ) {}

  static async of(
    suite: CombinedSuite,
    base: string,
    head: string,
    changed: ChangedFile[],
  ): Promise<ClassifiedChange> {
    const { project, conventions } = suite;
    const { check_command } = project.settings;
    const { subfolder } = project.target;
    const settings = [...conventions.settings, ...(check_command ? LINT_SETTINGS : [])];
    // Base's size counts for a file that both have.
    const sizes = new Map([
      ...(await fileSizes(project, head)),
      ...(await fileSizes(project, base)),
    ]);
    return new ClassifiedChange(suite, base, head, changed, {
      subfolder,
      conventions: { ...conventions, settings },
      scripts: [
        ...suite.all.flatMap(({ spec }) => scriptsOf(spec.command ?? '', spec.folder)),
        ...scriptsOf(check_command ?? '', subfolder),
      ],
      collected: [],
      baseFiles: await listFiles(project, base),
      headFiles: await listFiles(project, head),
      emptyFiles: [...sizes.keys()].filter((path) => sizes.get(path) === 0),
    });
  }

  /** Only a run can tell which files the runner collects, so each one adds to what is known. */
  async classify(testFiles: string[]): Promise<void> {
    this.layout = { ...this.layout, collected: [...this.layout.collected, ...testFiles] };
    const kindOf = fileClassifier(this.layout);
    const whole = this.changed.map((file) => ({
      ...file,
      kind: kindOf(file.path),
      isBuildScript: isProgram(file.path) && installersOf(this.suite, file.path).length > 0,
    }));

    // Analysis is slow, so it is repeated only if the kind of a file has changed.
    const kinds = whole.map(({ kind }) => kind).join();
    if (this.analyzed?.kinds === kinds) return;
    const files: KindedFile[] = [];
    for (const file of whole) files.push(...(await partsOf(this.suite.project, this, file)));
    const analysis = await analyze(this.suite, this, files, this.layout);
    this.analyzed = { kinds, analysis };

    const byPath = new Map(analysis.files.map((file) => [`${file.part} ${file.path}`, file]));
    this.files = files.map((file) => {
      const found = byPath.get(`${file.part} ${file.path}`) ?? null;
      const isProse = found?.isPage && found.extent === 'prose';
      return isProse ? { ...file, kind: 'docs', analysis: null } : { ...file, analysis: found };
    });
  }

  get analysis(): ChangeAnalysis {
    if (!this.analyzed) throw new Error('The change has not been classified yet.');
    return this.analyzed.analysis;
  }

  /** Tests may be inside such a file. */
  isSource(path: string): boolean {
    return fileClassifier(this.layout)(path) === 'source';
  }

  /** The source files of base that are in the runner's language. */
  sourceFiles(): string[] {
    const [kindOf, isCode] = [fileClassifier(this.layout), matcher(this.layout.conventions.code)];
    return this.layout.baseFiles.filter((path) => isCode(path) && kindOf(path) === 'source');
  }

  /** The new source and the new tests. */
  green(): Promise<string> {
    return this.headWithOld(pathsOf(this.files, 'settings'));
  }

  /** The new source and the old tests. */
  guard(): Promise<string> {
    return this.headWithOld(pathsOf(this.files, 'settings', 'test', 'helper'));
  }

  /** The old source and the new tests, doctests included. */
  async red(): Promise<string> {
    const { project } = this.suite;
    const whole = this.files.filter(({ part }) => !part);
    const tests = await overlay(project, this.base, this.head, pathsOf(whole, 'test', 'helper'));
    const inside = this.files.filter(({ part }) => part === 'test');
    return withNewDoctests(project, await withTestsOf(project, tests, this.head, inside), this);
  }

  /** Of a file whose tests are listed apart from its source, only those are old. */
  async headWithOld(paths: string[]): Promise<string> {
    const inside = this.files.filter(({ path, part }) => part === 'test' && paths.includes(path));
    // Without its package, a manifest would only keep the workspace from loading.
    const isOfDeletedPackage = (path: string): boolean =>
      installersOf(this.suite, path).length > 0 &&
      !this.layout.headFiles.some((file) => isUnder(file, foldersAbove(path).at(-1) ?? ''));
    const whole = paths.filter(
      (path) => !inside.some((file) => file.path === path) && !isOfDeletedPackage(path),
    );
    const commit = await withOldSettings(this.suite, this, whole);
    // A deleted file stays so, since it may clash with the one that took its place.
    const kept = inside.filter(({ status }) => status !== 'deleted');
    return withTestsOf(this.suite.project, commit, this.base, kept);
  }
}

/** Checks the growth only, so that no file is read, and a large one may still be edited or deleted. */
export async function validateSize(project: Project, base: string, head: string): Promise<void> {
  const [before, after] = await Promise.all([fileSizes(project, base), fileSizes(project, head)]);
  const sum = (sizes: Map<string, number>) => [...sizes.values()].reduce((a, b) => a + b, 0);
  if (sum(after) - sum(before) <= MOST_ADDED_BYTES) return;

  const grown = [...after]
    .map(([path, size]) => ({ path, added: size - (before.get(path) ?? 0) }))
    .filter(({ added }) => added > 0)
    .sort((a, b) => b.added - a.added);
  throw refuse.tooLarge(grown.map(({ path }) => path));
}

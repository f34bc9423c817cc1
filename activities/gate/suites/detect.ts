// Finds the suites that a commit's files show. Folders here are from the target's folder.
import { posix } from 'node:path';
import { isUnder } from '../../../rules/gate/outcomes.js';
import { PACKAGE_KINDS } from '../../../rules/gate/suites/languages.js';
import { packagesIn } from '../../../rules/gate/suites/packages.js';
import {
  isSamePackage,
  type SuitePlace,
  withDependants,
} from '../../../rules/gate/suites/scope.js';
import type { Project } from '../../../schemas/project.js';
import type { RunnerName } from '../../../schemas/suite.js';
import { fileAt } from '../../git/index.js';
import { RUNNERS } from '../runners/index.js';
import type { PackageView, Runner } from '../runners/runner.js';

/** A suite, before its tools are looked for. */
export interface SuiteSpec extends SuitePlace {
  /** As in `go in services/api`. */
  name: string;
  runner: RunnerName;
  command: string | null;
  /** Every test that its paths show is in a package below it. */
  isOnlyAbove?: boolean;
}

export interface LeftOutSuite extends SuitePlace {
  name: string;
  why: string;
}

export interface FoundSuites {
  specs: SuiteSpec[];
  leftOut: LeftOutSuite[];
  /** The target's folder, if it has no manifest: its packages' tests may still need to start there. */
  fallback?: SuiteSpec;
}

/** One commit of the target. */
export interface TargetTree {
  project: Project;
  commit: string;
  /** From the top of the repo. */
  files: string[];
}

const PACKAGE_NAME = /^\s*(?:\{?\s*"name"\s*:\s*"|name\s*=\s*["']|module\s+)([^\s"']+)/m;

export function fromTop({ project }: TargetTree, folder: string): string {
  return [project.target.subfolder, folder].filter(Boolean).join('/');
}

function below(files: string[], folder: string): string[] {
  if (folder === '') return files;
  const prefix = `${folder}/`;
  return files.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
}

export function viewOf(
  tree: TargetTree,
  folder: string,
  command: string | null = null,
): PackageView {
  const { project, commit, files } = tree;
  return {
    folder,
    files: below(files, fromTop(tree, folder)),
    async read(name) {
      const path = posix.join(fromTop(tree, folder), name);
      return files.includes(path) ? fileAt(project, commit, path) : null;
    },
    settings: { ...project.settings, test_command: command },
  };
}

function placeOf(tree: TargetTree, folder: string, language: string | null, tool: string) {
  const name = folder === '' ? tool : `${tool} in ${folder}`;
  return { name, language, folder: fromTop(tree, folder) };
}

export function specOf(
  tree: TargetTree,
  folder: string,
  runner: Runner,
  command: string | null = null,
): SuiteSpec {
  // A command that writes JUnit XML may be in any language.
  const language = runner.name === 'junit' && command !== null ? null : runner.language;
  return { ...placeOf(tree, folder, language, runner.name), runner: runner.name, command };
}

/** With the first runner that recognises the folder, or its command. */
export async function detectIn(
  tree: TargetTree,
  folder: string,
  { command = null, language }: { command?: string | null; language?: string } = {},
): Promise<SuiteSpec | null> {
  const view = viewOf(tree, folder, command);
  for (const runner of Object.values(RUNNERS)) {
    const fits = language === undefined || runner.language === language;
    if (fits && (await runner.detects(view))) return specOf(tree, folder, runner, command);
  }
  return null;
}

function manifestsOf({ files }: TargetTree, { folder, language }: SuitePlace): string[] {
  const { manifest } = PACKAGE_KINDS.find((kind) => kind.language === language) ?? {};
  return below(files, folder)
    .filter((path) => !path.includes('/') && manifest?.test(path))
    .map((name) => posix.join(folder, name));
}

export async function detectAll(tree: TargetTree): Promise<FoundSuites> {
  const specs: SuiteSpec[] = [];
  const unknown: LeftOutSuite[] = [];
  for (const { folder, language, hasOwnTests } of packagesIn(viewOf(tree, '').files)) {
    const spec = await detectIn(tree, folder, { language });
    const place = placeOf(tree, folder, language, language);
    const isNamed = unknown.some(
      (one) => one.language === language && isUnder(place.folder, one.folder),
    );
    if (spec) specs.push({ ...spec, isOnlyAbove: !hasOwnTests });
    else if (hasOwnTests && !isNamed)
      unknown.push({ ...place, why: 'cih knows no runner for them' });
  }

  // The target's own tests may be of a kind that no path shows, such as doctests, or be yet to come.
  const first = await detectIn(tree, '');
  if (!first) return { specs, leftOut: unknown };
  const isOther = (place: SuitePlace): boolean => !isSamePackage(place, first);
  const known = specs.find((spec) => !isOther(spec));
  if (specs.length > 0 && !known && manifestsOf(tree, first).length === 0)
    return { specs, leftOut: unknown, fallback: { ...first, isOnlyAbove: true } };
  return { specs: [known ?? first, ...specs.filter(isOther)], leftOut: unknown.filter(isOther) };
}

/** Python takes `My_Lib` for `my-lib`. */
const normalized = (text: string): string => text.toLowerCase().replaceAll('_', '-');

/** Adds which of the other packages each one's manifests name. */
export async function withUses<T extends SuitePlace>(tree: TargetTree, all: T[]): Promise<T[]> {
  if (all.length < 2) return all;
  const texts: string[] = [];
  for (const place of all) {
    let text = '';
    for (const path of manifestsOf(tree, place))
      text += `${await fileAt(tree.project, tree.commit, path)}\n`;
    texts.push(normalized(text));
  }
  const names = texts.map((text) => PACKAGE_NAME.exec(text)?.[1] ?? '');
  return all.map((place, at) => {
    const words = new Set(texts[at]?.replaceAll('.workspace', ' ').match(/@?[\w./-]+/g));
    const used = all.filter((_, other) => other !== at && words.has(names[other] ?? ''));
    return { ...place, uses: used.map(({ folder }) => folder) };
  });
}

/** The packages with tests that are outside the target, and use a package inside it. */
export async function dependantsOutside(tree: TargetTree): Promise<SuitePlace[]> {
  const { subfolder } = tree.project.target;
  if (subfolder === '') return [];
  const isInside = ({ folder }: SuitePlace): boolean => isUnder(folder, subfolder);
  const packages = packagesIn(tree.files).filter(({ hasOwnTests }) => hasOwnTests);
  if (packages.every(isInside)) return [];
  const languages = new Set(packages.filter(isInside).map(({ language }) => language));
  const alike = packages.filter(({ language }) => languages.has(language));
  const all = await withUses(tree, alike);
  return withDependants(all, all.filter(isInside)).filter((place) => !isInside(place));
}

// Which of a repo's suites a file belongs to, and which a change can affect.
import { shellWord } from '../../text.js';
import { isDocsIn } from '../classify.js';
import { isUnder } from '../outcomes.js';
import { languageOfCode } from './languages.js';

export interface SuitePlace {
  /** From the top of the repo. */
  folder: string;
  /** Null for a command whose language is not known. */
  language: string | null;
  /** The folders of the suites whose packages its manifest names. */
  uses?: string[];
}

export function isSamePackage(a: SuitePlace, b: SuitePlace): boolean {
  return a.folder === b.folder && a.language === b.language;
}

/** A suite's folder, from the target's. */
export function folderIn(top: string, folder: string): string {
  return top === '' ? folder : folder.slice(top.length + 1);
}

/** A suite's command, as it is typed in the target's folder. */
export function commandIn(top: string, folder: string, command: string): string {
  return folder === top ? command : `(cd ${shellWord(`./${folderIn(top, folder)}`)} && ${command})`;
}

/** A suite gives up the tests of a package below it that has a suite of its own. */
export function owns(suite: SuitePlace, file: string, all: SuitePlace[]): boolean {
  const language = languageOfCode(file);
  const isBelow = ({ folder }: SuitePlace): boolean =>
    folder !== suite.folder && isUnder(folder, suite.folder);
  return !all.some(
    (other) =>
      language !== null &&
      other.language === language &&
      isBelow(other) &&
      isUnder(file, other.folder),
  );
}

/** Whether a file may hold tests that this suite runs. */
export function mayRun(suite: SuitePlace, file: string, all: SuitePlace[]): boolean {
  const language = languageOfCode(file);
  const isOthers = suite.language !== null && language !== null && language !== suite.language;
  return !isOthers && isUnder(file, suite.folder) && owns(suite, file, all);
}

function affectedByOne<T extends SuitePlace>(all: T[], top: string, path: string): T[] {
  const around = all.filter(({ folder }) => isUnder(path, folder));
  const nested = around.filter(({ folder }) => folder !== top);
  const language = languageOfCode(path);
  // Shared data, or code that has no suite of its own, could be read by any.
  if (nested.length === 0) {
    if (isDocsIn(top, path)) return around;
    const alike = all.filter((suite) => suite.language === language);
    return language === null || alike.length === 0 ? all : [...around, ...alike];
  }
  const isOwned = nested.some((suite) => suite.language === language);
  return around.filter(
    (suite) => !isOwned || nested.includes(suite) || suite.language === language,
  );
}

/** These, and all that use one of them, however indirectly. */
export function withDependants<T extends SuitePlace>(all: T[], some: T[]): T[] {
  const found = new Set(some);
  for (const { folder, language } of found) {
    for (const other of all)
      if (other.language === language && other.uses?.includes(folder)) found.add(other);
  }
  return all.filter((place) => found.has(place));
}

/** Never empty. The others run before the change lands, so a miss here costs only a later refusal. */
export function affectedBy<T extends SuitePlace>(all: T[], top: string, paths: string[]): T[] {
  const affected = paths.flatMap((path) => affectedByOne(all, top, path));
  return affected.length > 0 ? withDependants(all, affected) : all;
}

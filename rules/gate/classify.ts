import { isUnder } from './outcomes.js';
import { foldersAbove, isProgram, matcher } from './paths.js';

/** A `helper` is anything else that belongs to the tests: fixtures, data, a `conftest.py`. */
export type FileKind = 'test' | 'helper' | 'settings' | 'source' | 'docs';

export interface Layout {
  subfolder: string;
  conventions: { tests: string[]; testFolders: string[]; settings: string[]; code: string[] };
  /** Files that the test and check commands run. */
  scripts: string[];
  /** The test files that the runner collected, before the change or after it. */
  collected: string[];
  baseFiles: string[];
  headFiles: string[];
  /** As base has them, or head if they are new. */
  emptyFiles: string[];
}

const SCRIPT = '{js,jsx,ts,tsx,mjs,cjs,mts,cts}';
/** What a runner loads before any test, by the usual names. */
export const isTestSetup = matcher([
  '**/conftest.py',
  `**/test{,s}{.,-,/}setup.${SCRIPT}`,
  `**/{jest,vitest}{.,-}setup*.${SCRIPT}`,
  `**/setup{Tests,-test,-tests,-jest,-vitest}.${SCRIPT}`,
]);
const isMarker = matcher(['**/__init__.py']);
const isReadme = matcher(['**/README*']);
const isDocs = matcher([
  '**/*.{md,markdown,rst,adoc}',
  '{doc,docs}/**',
  '**/{README,CHANGELOG,CHANGES,HISTORY,NEWS,AUTHORS,CONTRIBUTORS,LICENSE,COPYING,NOTICE}{,.txt}',
]);

/** Whether a file is documentation, if it is nothing else. */
export function isDocsIn(subfolder: string, path: string): boolean {
  return isDocs(subfolder && isUnder(path, subfolder) ? path.slice(subfolder.length + 1) : path);
}

const NAMED = /(^|\/)tests?\//;
const SAYS_TESTS = /(^|[/_-])(unit)?(test|spec|check)(s|ing|suite)?[/_-]/;

/** Folders that hold tests and no source. One that base has is judged by what base has in it. */
function foldersOfTestsAlone(layout: Layout, isTest: (path: string) => boolean): Set<string> {
  const isCode = matcher(layout.conventions.code);
  const empty = new Set(layout.emptyFiles);
  // A package may keep all its code in `__init__.py`.
  const servesTests = (path: string): boolean =>
    isTest(path) ||
    isTestSetup(path) ||
    (isMarker(path) && (empty.has(path) || SAYS_TESTS.test(path)));

  const old = new Set(layout.baseFiles.flatMap(foldersAbove));
  const marked = (foldersOf: (path: string) => string[]): Set<string> => {
    const among = (paths: string[]): string[] =>
      paths.filter((path) => !servesTests(path)).flatMap(foldersOf);
    const fresh = among(layout.headFiles).filter((folder) => !old.has(folder));
    return new Set([...among(layout.baseFiles), ...fresh]);
  };
  const withSource = marked((path) => (isCode(path) ? foldersAbove(path) : []));
  // Further up, a file of any other kind may be the product, such as a schema or a C library.
  const withMore = marked((path) =>
    isReadme(path) ? [] : foldersAbove(path).slice(isProgram(path) ? 0 : -1),
  );
  const around = (path: string): string[] => {
    const above = foldersAbove(path);
    return above.slice(above.slice(0, -1).findLastIndex((folder) => withMore.has(folder)) + 1);
  };

  const folders = [...layout.baseFiles, ...layout.headFiles]
    .filter(
      (path) => isTest(path) && isCode(path) && !NAMED.test(path.slice(layout.subfolder.length)),
    )
    .flatMap(around);
  return new Set(
    folders.filter((folder) => !withSource.has(folder) && !isUnder(layout.subfolder, folder)),
  );
}

export function fileClassifier(layout: Layout): (path: string) => FileKind {
  const { conventions, subfolder } = layout;
  const collected = new Set(layout.collected);
  const looksLikeTest = matcher(conventions.tests);
  const isSettings = matcher(conventions.settings);
  const isTest = (path: string): boolean => collected.has(path) || looksLikeTest(path);
  const names = new Set(['test', 'tests', ...conventions.testFolders]);
  const unnamed = foldersOfTestsAlone(layout, isTest);

  return (path) => {
    const folders = foldersAbove(path).filter((folder) => !isUnder(subfolder, folder));
    const testFolder = folders.find(
      (folder) => names.has(folder.split('/').at(-1) ?? '') || unnamed.has(folder),
    );
    // Deeper in a test folder, a settings file belongs to a sample project.
    const isSample = testFolder !== undefined && testFolder !== folders.at(-1);

    if (isTestSetup(path)) return 'helper';
    if (layout.scripts.includes(path) || (isSettings(path) && !isSample)) return 'settings';
    if (isTest(path)) return 'test';
    if (testFolder !== undefined) return 'helper';
    return isDocsIn(subfolder, path) ? 'docs' : 'source';
  };
}

import { foldersAbove } from '../paths.js';
import { PACKAGE_KINDS } from './languages.js';

/** A folder that may have a suite. Paths here are from the target's folder, which is empty. */
export interface Package {
  language: string;
  folder: string;
  /** Some test is in no package below it. */
  hasOwnTests: boolean;
}

/** The tests in such a folder are data, or another project's. */
const FOREIGN =
  /(^|\/)(_*fixtures?_*|testdata|examples?|samples?|templates?|docs?|bench(es|marks?)?|fuzz|vendor|third_party|node_modules|\.[^/]+)\//;
/** A workspace's member may have any name. */
const MEMBER = /^(packages|apps|crates|libs|services)\/[^/]+\//;
/** What a folder of tests needs installed does not make it a package. */
const FOR_TESTS = /(^|\/)(tests?|testing)\/([^/]+\/)?requirements\.txt$/;
/** A package in such a folder is a sample, though the folder's tests are not. */
const AMONG_TESTS = /(^|\/)(tests?|__tests__)\/.*\//;

/** The folders with tests at or below them, each before those below it. */
export function packagesIn(files: string[]): Package[] {
  const own = files.filter(
    (path) => !FOREIGN.test(path.replace(MEMBER, '')) && !FOR_TESTS.test(path),
  );
  const packages = PACKAGE_KINDS.flatMap(({ language, manifest, tests }) => {
    const manifests = own.filter((path) => manifest.test(path.slice(path.lastIndexOf('/') + 1)));
    const folderOf = (path: string): string => foldersAbove(path).at(-1) ?? '';
    const folders = new Set(manifests.map(folderOf));
    const samples = new Set(manifests.filter((path) => AMONG_TESTS.test(path)).map(folderOf));

    const found = new Map<string, boolean>();
    for (const path of own.filter((each) => tests.test(each))) {
      const around = ['', ...foldersAbove(path)].filter((folder) => folders.has(folder));
      const nearest = around.pop() ?? '';
      // Only Python's tests run without a manifest, and there a test.py is more often a script.
      const needsNone = language === 'Python' && !path.endsWith('/test.py');
      if (samples.has(nearest) || !(folders.has(nearest) || needsNone)) continue;
      found.set(nearest, true);
      for (const folder of around) found.set(folder, found.get(folder) ?? false);
    }
    return [...found].map(([folder, hasOwnTests]) => ({ language, folder, hasOwnTests }));
  });
  return packages.sort((a, b) => (a.folder < b.folder ? -1 : Number(a.folder > b.folder)));
}

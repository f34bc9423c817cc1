import { mkdir, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import { entryAt } from '../../../../system/files.js';
import type { TestCheckout } from '../runner.js';

/** Names the folder in which a test command may write its reports. */
export const JUNIT_FOLDER_VARIABLE = 'CIH_JUNIT_DIR';

const NOT_SEARCHED = ['**/.git', '**/node_modules', '**/.venv', '**/site-packages'];

const USUAL_PLACES = [
  '**/target/{surefire,failsafe}-reports/TEST-*.xml',
  '**/{test-results,test-reports}/**/*.xml',
  '**/{junit*,TEST-*,report,test-results}.xml',
];

/** A build copies resources into its output, sample reports among them. */
const COPIES = /\/(target\/(test-)?classes|build\/resources)\//;

/** By build file. Gradle skips tests whose report is there; Maven keeps what a deleted source left. */
const STALE_OUTPUT = {
  '**/pom.xml': ['target/classes', 'target/test-classes', 'target/maven-status'],
  '**/build.gradle{,.kts}': ['build/test-results'],
};

export function reportFolder(checkout: TestCheckout): string {
  return join(checkout.scratch, 'junit');
}

export function find(patterns: string[], cwd: string): Promise<string[]> {
  const options = { absolute: true, dot: true, cwd, ignore: NOT_SEARCHED };
  return glob(patterns, { ...options, followSymbolicLinks: false, expandDirectories: false });
}

/** The change time reveals a rewritten file, since no program can set it. */
async function stamps(checkout: TestCheckout): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const file of await find(USUAL_PLACES, checkout.cwd)) {
    const { ino, ctimeNs } = await stat(file, { bigint: true });
    found.set(file, `${ino} ${ctimeNs}`);
  }
  return found;
}

/** Call before a run. It returns the way to list the reports that the run itself wrote. */
export async function watchReports(checkout: TestCheckout): Promise<() => Promise<string[]>> {
  const stale = [reportFolder(checkout)];
  for (const [pattern, folders] of Object.entries(STALE_OUTPUT)) {
    for (const file of await find([pattern], checkout.cwd)) {
      stale.push(...folders.map((folder) => join(dirname(file), folder)));
    }
  }
  for (const folder of stale) {
    // A test may have left a link in place of the build folder.
    const parent = await entryAt(dirname(folder));
    if (parent?.isDirectory()) await rm(folder, { recursive: true, force: true });
  }
  await mkdir(reportFolder(checkout));
  const before = await stamps(checkout);

  return async () => {
    const named = await find(['**/*.{xml,tap}'], reportFolder(checkout));
    if (named.length > 0) return named.sort();

    return [...(await stamps(checkout))]
      .filter(([file, stamp]) => before.get(file) !== stamp)
      .map(([file]) => file)
      .filter((file) => !COPIES.test(file.slice(checkout.cwd.length)))
      .sort();
  };
}

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix, relative } from 'node:path';
import { foldersAbove } from '../../../../rules/gate/paths.js';
import { shell } from '../../../process/run.js';
import { launch, outputTail } from '../../launch.js';
import type { TestCheckout } from '../runner.js';
import type { GoCommand } from './command.js';

export interface GoPackage {
  importPath: string;
  /** From the top of the repo, like its files. */
  folder: string;
  /** Those that are built for this platform and these tags, tests included. */
  files: string[];
  testFiles: string[];
}

const LISTS = ['GoFiles', 'CgoFiles', 'TestGoFiles', 'XTestGoFiles'];
const FORMAT = `{{.ImportPath}}\t{{.Dir}}${LISTS.map((list) => `{{range .${list}}}\t{{.}}{{end}}`).join('')}`;

/** The packages that the command covers, or what `go list` said. */
export async function listPackages(
  { go, buildFlags, packages }: GoCommand,
  timeoutSeconds: number,
  checkout: TestCheckout,
): Promise<GoPackage[] | { cause: string }> {
  const found: GoPackage[] = [];
  const result = await launch(checkout, {
    argv: shell([go, 'list -e -find -f', `'${FORMAT}'`, ...buildFlags, ...packages].join(' ')),
    timeoutSeconds,
    onLine(line) {
      const [importPath = '', path = '', ...names] = line.split('\t');
      if (!`${path}/`.startsWith(`${checkout.root}/`)) return;
      const folder = relative(checkout.root, path);
      const files = names.map((name) => join(folder, name));
      const testFiles = files.filter((file) => file.endsWith('_test.go'));
      found.push({ importPath, folder, files, testFiles });
    },
  });
  return result.exitCode === 0 ? found : { cause: `go list failed\n${outputTail(result)}` };
}

/** Those of the module's files that go leaves out, as for another platform. */
export function notBuilt(
  paths: string[],
  listed: GoPackage[],
  { packages }: GoCommand,
  { root, cwd }: TestCheckout,
): string[] {
  const built = new Set(listed.flatMap(({ files }) => files));
  const folders = new Set(listed.map(({ folder }) => folder || '.'));
  const moduleOf = (path: string): string | undefined =>
    ['', ...foldersAbove(path)]
      .map((folder) => join(root, folder))
      .findLast((folder) => existsSync(join(folder, 'go.mod')));
  // A folder in which no file is built is no package.
  const isCovered = (path: string): boolean =>
    folders.has(posix.dirname(path)) || (packages.includes('./...') && moduleOf(path) === cwd);
  return paths.filter((path) => !built.has(path) && isCovered(path));
}

/** The file of each test function, which `go test` does not report. */
export async function filesOfTests(
  { testFiles }: GoPackage,
  checkout: TestCheckout,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const file of testFiles) {
    const text = await readFile(join(checkout.root, file), 'utf8').catch(() => '');
    for (const [, name = ''] of text.matchAll(/^func\s+((?:Test|Example|Fuzz)[^\s(]*)/gm)) {
      files.set(name, file);
    }
  }
  return files;
}

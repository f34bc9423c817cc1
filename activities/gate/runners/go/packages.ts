import { readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { shell } from '../../../process/run.js';
import { launch, outputTail } from '../../launch.js';
import type { TestCheckout } from '../runner.js';
import type { GoCommand } from './command.js';

export interface GoPackage {
  importPath: string;
  /** From the top of the repo, like its files. */
  folder: string;
  testFiles: string[];
}

const FORMAT =
  '{{.ImportPath}}\t{{.Dir}}{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}';

/** The packages that the command covers, or what `go list` said. */
export async function listPackages(
  { go, buildFlags, packages }: GoCommand,
  timeoutSeconds: number,
  checkout: TestCheckout,
): Promise<GoPackage[] | { cause: string }> {
  const found: GoPackage[] = [];
  const result = await launch(checkout, {
    argv: shell([go, 'list -e -f', `'${FORMAT}'`, ...buildFlags, ...packages].join(' ')),
    timeoutSeconds,
    onLine(line) {
      const [importPath = '', path = '', ...files] = line.split('\t');
      if (!`${path}/`.startsWith(`${checkout.root}/`)) return;
      const folder = relative(checkout.root, path);
      found.push({ importPath, folder, testFiles: files.map((file) => join(folder, file)) });
    },
  });
  return result.exitCode === 0 ? found : { cause: `go list failed\n${outputTail(result)}` };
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

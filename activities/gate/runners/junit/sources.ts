import { existsSync, readFileSync, statSync } from 'node:fs';
import { parse, relative, resolve } from 'node:path';
import { isQuotedIn, titleOf, titlesIn } from '../../../../rules/gate/titles.js';
import { groupBy } from '../../../../rules/group-by.js';
import type { TestCheckout } from '../runner.js';
import type { TestCase } from './parse.js';
import { find } from './reports.js';

const CLASSES = '**/*.{java,kt,scala,groovy}';
const SCRIPTS = '{py,js,cjs,mjs,jsx,ts,cts,mts,tsx}';
const TESTS = [
  `**/{test,tests,spec,__tests__}/**/*.${SCRIPTS}`,
  `**/{*[._-]{test,spec},test,tests,test[_-]*}.${SCRIPTS}`,
];

export interface Sources {
  /** The test's file, or empty. Ask in the order of the report. */
  fileOf(test: TestCase): string;
  /** The test file whose path or module is this case's name, or empty. */
  namedBy(test: TestCase): string;
}

/** For reports that give only titles, as node:test's does. */
function titleSearch(root: string, paths: string[]): (test: TestCase) => string {
  const files = paths.map((path) => {
    const text = readFileSync(resolve(root, path), 'utf8');
    return { path, text, titles: titlesIn(text) };
  });
  const spelled = groupBy(
    files.flatMap((file) => file.titles.map((title) => ({ file, name: title.join('\0') }))),
    ({ name }) => name,
  );
  const spelling = (name: string) => spelled.get(name)?.map(({ file }) => file);
  const asked = new Map<string, number>();

  return ({ name, suites }) => {
    // A file is listed once for each time that it spells the title.
    let found = spelling(name) ?? files;
    const narrow = (keeps: (file: (typeof files)[number]) => unknown): void => {
      const kept = found.length > 1 ? found.filter(keeps) : [];
      if (kept.length > 0) found = kept;
    };
    for (const suite of suites) narrow((file) => spelling(suite)?.includes(file));
    if (!spelled.has(name)) {
      narrow(({ titles }) => titleOf(name, titles));
      narrow(({ text }) => isQuotedIn(text, name));
      const [only] = found.length === 1 ? found : [];
      const tells = (title: string) =>
        only && (titleOf(title, only.titles) || isQuotedIn(only.text, title));
      return only && [name, ...suites].some(tells) ? only.path : '';
    }
    // Files are reported in the order of their names.
    const key = JSON.stringify([suites, name]);
    const earlier = asked.get(key) ?? 0;
    asked.set(key, earlier + 1);
    return (found[earlier] ?? found.at(-1))?.path ?? '';
  };
}

/** Finds a test's file among the repo's: by a path in its report, by its class, or by its title. */
export async function sourcesIn({ root, cwd }: TestCheckout, cases: TestCase[]): Promise<Sources> {
  const files = (await find([CLASSES, ...TESTS], cwd)).map((file) => relative(root, file)).sort();
  const byStem = groupBy(files, (path) => parse(path).name);

  const byPath = (given: string): string => {
    const path = resolve(cwd, given);
    const isFile = path.startsWith(`${root}/`) && existsSync(path) && statSync(path).isFile();
    return isFile ? relative(root, path) : '';
  };
  const byModule = (dotted: string): string => {
    const parts = dotted.replace(/\$.*/, '').split('.');
    const matches = (byStem.get(parts.at(-1) ?? '') ?? []).filter(
      (path) => !/\.[cm]?[jt]sx?$/.test(path) && `/${path}`.includes(`/${parts.join('/')}.`),
    );
    return matches.length === 1 ? (matches[0] ?? '') : '';
  };
  const namedBy = ({ name, group }: TestCase): string => {
    // A method may have the name of its module, but then it also has a class.
    const path = byPath(name) || (/^$|^pytest$|^unittest\./.test(group) ? byModule(name) : '');
    return files.includes(path) ? path : '';
  };

  let byTitle: ((test: TestCase) => string) | undefined;
  const fileOf = (test: TestCase): string => {
    const { file, group } = test;
    const given =
      namedBy(test) ||
      byPath(file) ||
      byPath(group) ||
      byModule(group) ||
      byModule(group.replace(/(\.[A-Z_]\w*)+$/, ''));
    if (given) return given;
    if (!byTitle) {
      const withoutTests = new Set(cases.map(namedBy));
      const scripts = files.filter((path) => /\.[cm]?[jt]sx?$/.test(path));
      byTitle = titleSearch(
        root,
        scripts.filter((path) => !withoutTests.has(path)),
      );
    }
    return byTitle(test);
  };
  return { fileOf, namedBy };
}

import { posix, relative } from 'node:path';
import type { Outcomes, TestOutcome } from '../../../../rules/gate/outcomes.js';
import { jsonOrNull } from '../../../../rules/or-else.js';
import type { TestsNamed } from '../../probes/results.js';
import { readable } from '../reported.js';
import type { Selection, TestCheckout } from '../runner.js';

/** A pattern for more names would be too long for a command line. */
const MOST_NAMES = 200;

export function idOf(file: string, project: string | undefined, name: string): string {
  return `${file}::${project ? `[${project}] ` : ''}${name}`;
}

/** What the tool may call a test. A project's prefix and a twin's number could be its own words. */
function namesIn(id: string, file: string): string[] {
  const whole = id.slice(file.length + 2);
  const names = [whole, whole.replace(/^\[.*?\] /, '')];
  return [...new Set(names.flatMap((name) => [name, name.replace(/ #\d+$/, '')]))];
}

/** Null if whole files are to run. */
export function selectedNames(only: Selection | null): string[] | null {
  if (!only?.ids?.length || only.ids.length > MOST_NAMES) return null;
  return only.ids.flatMap((id) => namesIn(id, id.split('::', 1)[0] ?? ''));
}

/** The flag with which vitest and jest select names, unless the script has it already. */
export function nameFlags(names: string[] | null, args: string): string[] {
  if (!names || / (-t|--testNamePattern)[ =]/.test(args)) return [];
  const patterns = names.map((name) => name.slice(-200).replace(/\W+/g, '\\W+'));
  return [`--testNamePattern=(?:${patterns.join('|')})\\s*$`];
}

/** Of these files, the one that `built` was compiled from: the same name, in the likeliest folder. */
export function sourceAmong(files: string[], built: string): string | undefined {
  const partsOf = (path: string) => path.replace(/\.[cm]?[jt]sx?$/, '').split('/');
  const wanted = partsOf(built).reverse();
  const shared = (file: string): number => {
    const parts = partsOf(file).reverse();
    const differs = wanted.findIndex((part, index) => part !== parts[index]);
    return differs < 0 ? wanted.length : differs;
  };
  const name = posix.parse(built).name;
  return files
    .filter((file) => file.includes(name) && shared(file) > 0)
    .sort((a, b) => shared(b) - shared(a) || a.length - b.length)[0];
}

/** A probe's caller is a file and a test's name, in JSON. A file alone stands for all its tests. */
export function testsNamedIn({ tests, testFiles }: Outcomes, checkout: TestCheckout): TestsNamed {
  const named = new Map<string, TestOutcome[]>();
  for (const test of tests.filter(({ status }) => status !== 'skipped')) {
    for (const name of ['', ...namesIn(test.id, test.file)]) {
      const key = idOf(test.file, '', name);
      named
        .set(key, named.get(key) ?? [])
        .get(key)
        ?.push(test);
    }
  }

  const known = new Map<string, TestOutcome[]>();
  return (caller) => {
    if (!known.has(caller)) {
      const [path = '', name = ''] = jsonOrNull<string[]>(caller) ?? [];
      const ran = relative(checkout.root, path);
      const file = testFiles.includes(ran) ? ran : (sourceAmong(testFiles, ran) ?? ran);
      const ids = [readable(name, checkout), ''].map((each) => idOf(file, '', each));
      known.set(caller, ids.map((id) => named.get(id)).find(Boolean) ?? []);
    }
    return known.get(caller) ?? [];
  };
}

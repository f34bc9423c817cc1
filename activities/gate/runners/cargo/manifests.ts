import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import type { Dependency } from '../../../../rules/gate/dependencies.js';
import { firstLine } from '../../../../rules/gate/format.js';
import { entriesOf, isTable, listOf, type Table, valueAt, withValue } from '../toml.js';

/** They decide which tests run and what makes them fail, so they are taken from base. */
const RUNNER_KEYS = [
  ...['profile', 'lints', 'package.autotests', 'lib.test', 'lib.doctest', 'lib.harness'],
  ...['workspace.lints', 'workspace.exclude', 'workspace.default-members'],
];
/** They only describe the package, or are for other tools. */
const DESCRIBES =
  /^(badges|(workspace\.)?package\.(version|authors|description|documentation|readme|homepage|repository|license(-file)?|keywords|categories|include|exclude|publish|rust-version)|(package|workspace)\.metadata)$/;
const LISTS_PACKAGES = /(^|\.)((dev|build)[-_])?dependencies$/;
const IS_DIVIDED = /^((workspace\.)?package|workspace|features|target(\..*)?)$/;

const readToml = (text: string): Table => parse(text.replace(/^\ufeff/, ''));

export function tomlOrNull(text: string): Table | null {
  try {
    return readToml(text);
  } catch (error) {
    if (error instanceof TomlError) return null;
    throw error;
  }
}

function packagesIn(file: string, group: string, table: unknown): Dependency[] {
  return entriesOf(table).map(([key, value]) => {
    const {
      version = '',
      package: name = key,
      ...rest
    } = isTable(value) ? value : { version: value };
    const details = Object.keys(rest).length > 0 ? JSON.stringify(rest) : '';
    const text = [name, version, details].filter(Boolean).join(' ');
    return { file, group, name: String(name), text, kind: rest.optional ? 'optional' : 'required' };
  });
}

/** Whatever else decides the build, such as a feature or the edition, is an entry that names no package. */
function entriesUnder(file: string, table: unknown, above: string): Dependency[] {
  return entriesOf(table).flatMap(([name, value]): Dependency[] => {
    const key = above + name;
    if (DESCRIBES.test(key) || RUNNER_KEYS.includes(key)) return [];
    if (LISTS_PACKAGES.test(key) && above !== 'features.') return packagesIn(file, key, value);
    if (IS_DIVIDED.test(key) && isTable(value)) return entriesUnder(file, value, `${key}.`);
    // A change that adds a file of tests may have to list it.
    const isTarget = /^(test|bench|example|bin)$/.test(key);
    return (isTarget ? listOf(value) : [value])
      .filter(
        (one) => !isTarget || Object.keys(one ?? {}).some((part) => !/^(name|path)$/.test(part)),
      )
      .map((one) => ({ file, group: key, name: '', text: JSON.stringify(one), kind: 'optional' }));
  });
}

function pinsIn(file: string, lock: Table): Dependency[] {
  return listOf(lock.package)
    .filter(isTable)
    .filter(({ source }) => source)
    .map(({ name, version, source }) => {
      const from = /crates\.io/.test(String(source)) ? '' : ` from ${source}`;
      return {
        file,
        group: '',
        name: String(name),
        text: `${name} ${version}${from}`,
        kind: 'pin',
      };
    });
}

const isLock = (file: string): boolean => posix.basename(file) === 'Cargo.lock';

export function readManifest(file: string, text: string): Dependency[] {
  try {
    return isLock(file) ? pinsIn(file, readToml(text)) : entriesUnder(file, readToml(text), '');
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const text = `line ${error.line}: ${firstLine(error.message)}`;
    return [{ file, group: '', name: '', kind: 'invalid', text }];
  }
}

/** The new manifest, with the old one's settings for the tests. */
export function withDependencies(file: string, oldText: string, newText: string): string {
  const [old, changed] = [tomlOrNull(oldText), tomlOrNull(newText)];
  if (isLock(file) || oldText === '' || !old) return newText;
  if (!changed) return oldText;
  const differing = RUNNER_KEYS.filter(
    (key) => !isDeepStrictEqual(valueAt(old, key), valueAt(changed, key)),
  );
  const merged = differing.reduce(
    (table, key) => withValue(table, key.split('.'), valueAt(old, key)) ?? {},
    changed,
  );
  return differing.length > 0 ? stringify(merged) : newText;
}

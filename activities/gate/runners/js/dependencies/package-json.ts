// A package.json holds dependencies, a description of the package, and runner settings.
import type { Dependency } from '../../../../../rules/gate/dependencies.js';
import { asObject, type Json, packageEntry, parseJson, settingEntry } from './entries.js';

const LISTS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
const INSTALL_SETTINGS = [
  ...['overrides', 'resolutions', 'pnpm', 'workspaces', 'installConfig'],
  ...['dependenciesMeta', 'peerDependenciesMeta', 'bundleDependencies', 'bundledDependencies'],
];
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|prepublish|dependencies|pnpm:\w+)$/;
/** What the package's users rely on, and its own tests seldom do. */
const ENTRY_POINTS = [
  ...['name', 'type', 'exports', 'main', 'module', 'browser', 'bin', 'files', 'engines'],
  ...['types', 'typings', 'typesVersions', 'unpkg', 'jsdelivr', 'react-native'],
];
const FROM_HEAD = new Set([
  ...[...LISTS, ...INSTALL_SETTINGS, ...ENTRY_POINTS, 'packageManager', 'devEngines'],
  ...['version', 'description', 'keywords', 'homepage', 'bugs', 'repository', 'funding'],
  ...['license', 'licenses', 'author', 'contributors', 'maintainers', 'man', 'directories'],
  ...['imports', 'sideEffects', 'private', 'publishConfig', 'os', 'cpu', 'libc'],
]);

export function readPackageJson(file: string, text: string): Dependency[] {
  const manifest = parseJson(text);
  const packages = LISTS.flatMap((group) => {
    const kind = group === 'dependencies' ? 'required' : 'optional';
    return Object.entries(asObject(manifest[group])).map(([name, version]) =>
      packageEntry({ file, group, kind }, name, version),
    );
  });
  if (typeof manifest.packageManager === 'string') {
    const [, name = '', version] = /^(\w*)@?(.*?)(\+sha.*)?$/s.exec(manifest.packageManager) ?? [];
    packages.push(packageEntry({ file, group: 'packageManager', kind: 'pin' }, name, version));
  }
  const settings = INSTALL_SETTINGS.filter((key) => key in manifest).map((key) =>
    settingEntry(file, key, manifest[key]),
  );
  const scripts = Object.entries(asObject(manifest.scripts))
    .filter(([name]) => INSTALL_SCRIPT.test(name))
    .map(([name, command]) => settingEntry(file, `${name} script`, command));
  return [...packages, ...settings, ...scripts];
}

function parseBoth(old: string, changed: string): [Json, Json] | null {
  try {
    return [parseJson(old || '{}'), parseJson(changed)];
  } catch {
    return null;
  }
}

/** The old scripts and tools' keys, with everything that is known to be neither as it is now. */
export function withDependencies(file: string, old: string, changed: string): string {
  if (!file.endsWith('package.json')) return old;
  const both = parseBoth(old, changed);
  if (!both) return old;
  const [before, after] = both;
  const part = (manifest: Json, fromHead: boolean): [string, unknown][] =>
    Object.entries(manifest).filter(([key]) => FROM_HEAD.has(key) === fromHead);
  const isSame = (fromHead: boolean): boolean => {
    const [a, b] = both.map((side) => part(side, fromHead).map((entry) => JSON.stringify(entry)));
    return String(a?.sort()) === String(b?.sort());
  };

  if (isSame(false)) return changed;
  if (isSame(true)) return old;
  const merged = Object.fromEntries([...part(after, true), ...part(before, false)]);
  return `${JSON.stringify(merged, null, 2)}\n`;
}

function leavesOf(path: string, value: unknown): string[] {
  if (typeof value !== 'object' || !value) return value ? [`${path}: ${value}`] : [];
  return Object.entries(value).flatMap(([key, inner]) =>
    leavesOf(Array.isArray(value) ? path : `${path} ${key}`, inner),
  );
}

/** The entry points that a published package had, and no longer has in that form. */
export function lostInterface(file: string, old: string, changed: string): string[] {
  const both = old && file.endsWith('package.json') && parseBoth(old, changed);
  if (!both || both[0].private) return [];
  const [before = [], after = []] = both.map((manifest) => {
    const filled: Json = { type: 'commonjs', ...manifest };
    return ENTRY_POINTS.flatMap((key) => leavesOf(key, filled[key]));
  });
  return before.filter((leaf) => !after.includes(leaf));
}

import { parse } from 'yaml';
import type { Dependency } from '../../../../../rules/gate/dependencies.js';
import { asObject, packageEntry, parseJson, revisionOf, settingEntry } from './entries.js';

interface Locked {
  name: string;
  version: string;
  /** Where it is fetched from, if the file says. */
  address?: unknown;
  hasScript?: unknown;
}

/** `contents` is all that matters to an install. */
type LockReader = (text: string) => { packages: Locked[]; contents: string };

/** `@scope/name@rest` as its name and the rest. */
function split(specifier: string): [string, string] {
  const at = specifier.indexOf('@', 1);
  return at < 0 ? [specifier, ''] : [specifier.slice(0, at), specifier.slice(at + 1)];
}

/** The first version of the format nests its packages. */
function nestedIn(dependencies: unknown): [string, unknown][] {
  return Object.entries(asObject(dependencies)).flatMap(([name, entry]) => [
    [`node_modules/${name}`, entry],
    ...nestedIn(asObject(entry).dependencies),
  ]);
}

const npmLock: LockReader = (text) => {
  const lock = parseJson(text);
  const all = lock.packages ? Object.entries(asObject(lock.packages)) : nestedIn(lock.dependencies);
  const fetched = all.filter(([path]) => path.includes('node_modules/'));
  const packages = fetched.flatMap(([path, value]) => {
    const { name, version, resolved, link, hasInstallScript } = asObject(value);
    const own = String(name ?? path.split('node_modules/').at(-1));
    return link
      ? []
      : { name: own, version: String(version), address: resolved, hasScript: hasInstallScript };
  });
  // The rest repeats the manifests, so a release changes it too.
  return { packages, contents: JSON.stringify(fetched) };
};

const pnpmLock: LockReader = (text) => {
  // Since version 11, a document about pnpm itself may come first.
  const lock = asObject(parse(text.split(/^---\s*$/m).at(-1) ?? '', { uniqueKeys: false }));
  const packages = Object.entries(asObject(lock.packages)).map(([key, value]) => {
    const entry = asObject(value);
    // Before version 9, keys are `/name/1.0.0_peers` or `/name@1.0.0(peers)`.
    const [name, version] = split(key.replace(/^\/((?:@[^/]+\/)?[^/@]+)[/@]([^(_]+).*/, '$1@$2'));
    const { tarball, repo, directory } = asObject(entry.resolution);
    return {
      name: String(entry.name ?? name),
      version: String(entry.version ?? version),
      address: tarball ?? repo ?? directory,
      hasScript: entry.requiresBuild,
    };
  });
  return { packages, contents: text };
};

/** Yarn 1 has a format of its own. Its lines differ from the YAML of later versions by a colon. */
const yarnLock: LockReader = (text) => {
  if (/^<{7} /m.test(text)) throw new SyntaxError('it has the markers of a merge conflict');
  const packages = text.split(/^(?=\S)/m).flatMap((block) => {
    const field = (key: string): string | undefined =>
      new RegExp(`^  ${key}:? "?([^"\\s]+)`, 'm').exec(block)?.[1];
    const [name, source] = split(field('resolution') ?? /^"?([^\s",]*)/.exec(block)?.[1] ?? '');
    const version = field('version');
    if (!version || !source || /^workspace:|builtin</.test(source)) return [];
    const isElsewhere = field('resolution') && !/^npm:[^:]*$/.test(source);
    return { name, version, address: isElsewhere ? source : field('resolved') };
  });
  return { packages, contents: text };
};

export const LOCKS: Record<string, LockReader> = {
  'npm-shrinkwrap.json': npmLock,
  'package-lock.json': npmLock,
  'pnpm-lock.yaml': pnpmLock,
  'yarn.lock': yarnLock,
};

/** Null if the address is not where a registry keeps that very package. */
function registryOf({ name, version, address }: Locked): string | null {
  const url = String(address).replace(/#.*/, '').replace(/%2f/i, '/');
  const path = `/${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
  return url.endsWith(path) ? url.slice(0, -path.length) : null;
}

export function readLock(file: string, text: string, reader: LockReader): Dependency[] {
  const { packages, contents } = reader(text);
  const pin = { file, group: '', kind: 'pin' } as const;
  const entries = packages.flatMap((locked): Dependency[] => {
    const { name, version, address, hasScript } = locked;
    const registry = registryOf(locked);
    const source = address && !registry ? `@ ${address}` : version;
    return [
      { ...pin, name, text: `${name} ${source}` },
      ...(registry ? [settingEntry(file, 'registry', registry)] : []),
      ...(hasScript
        ? [packageEntry({ ...pin, group: 'has an install script' }, name, version)]
        : []),
    ];
  });
  const distinct = new Map(entries.map((entry) => [`${entry.group}\n${entry.text}`, entry]));
  // An edit that moves no version, as to a checksum, needs an install too.
  return [...distinct.values(), { ...pin, name: file, text: revisionOf(contents) }];
}

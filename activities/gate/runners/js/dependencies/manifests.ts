import { posix } from 'node:path';
import { parse } from 'yaml';
import type { Dependency } from '../../../../../rules/gate/dependencies.js';
import { firstLine } from '../../../../../rules/gate/format.js';
import { matcher } from '../../../../../rules/gate/paths.js';
import { messageOf } from '../../../../../schemas/errors.js';
import { asObject, packageEntry, revisionOf, settingEntry } from './entries.js';
import { LOCKS, readLock } from './locks.js';
import { readPackageJson } from './package-json.js';

export const PNPM_WORKSPACE = 'pnpm-workspace.yaml';

const isSharedManifest = matcher([
  ...['package.json', PNPM_WORKSPACE, ...Object.keys(LOCKS)],
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.pnpmfile.cjs', '{,.yarn/}patches/**/*.patch'],
]);

/** `members` are the workspace's globs. Files are named from its root. */
export function manifestMatcher(members: string[]): (file: string) => boolean {
  const among = (globs: string[]) =>
    matcher(globs.map((glob) => posix.join(glob.replace(/^!/, ''), 'package.json')));
  const isListed = among(members.filter((glob) => !glob.startsWith('!')));
  const isExcluded = among(members.filter((glob) => glob.startsWith('!')));
  return (file) => isSharedManifest(file) || (isListed(file) && !isExcluded(file));
}

function readPnpmWorkspace(file: string, text: string): Dependency[] {
  const { catalog, catalogs, ...settings } = asObject(parse(text));
  const versions = [['default', catalog], ...Object.entries(asObject(catalogs))].flatMap(
    ([title, list]) =>
      Object.entries(asObject(list)).map(([name, version]) =>
        packageEntry({ file, group: `${title} catalog`, kind: 'optional' }, name, String(version)),
      ),
  );
  const others = Object.entries(settings).map(([key, value]) => settingEntry(file, key, value));
  return [...versions, ...others];
}

export function readManifest(file: string, text: string): Dependency[] {
  const lock = LOCKS[file];
  try {
    if (lock) return readLock(file, text, lock);
    if (file === PNPM_WORKSPACE) return readPnpmWorkspace(file, text);
    if (file.endsWith('package.json')) return readPackageJson(file, text);
    return [settingEntry(file, '', revisionOf(text))];
  } catch (error) {
    return [{ file, group: '', name: '', kind: 'invalid', text: firstLine(messageOf(error)) }];
  }
}

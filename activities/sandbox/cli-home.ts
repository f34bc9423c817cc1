import { existsSync } from 'node:fs';
import { mkdir, readdir, readlink, rename, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt } from '../../system/files.js';
import { realPath } from '../../system/paths.js';
import { allow, privateView, type Rule } from './rules.js';

/** The folder in which a vendor's CLI keeps its login and settings. All but `folder` are names in it. */
export interface CliHome {
  folder: string;
  /** The files that it rewrites to refresh its login. */
  login: string[];
  /**
   * The folders that it must write while it works. On Linux it gets private, empty ones.
   * One that is among the `settings` too is read-only where it cannot be private.
   */
  working: string[];
  /** What could make a later session run a command or obey a text: never to be changed or made. */
  settings: string[];
}

interface ProvidedHome {
  rules: Rule[];
  /** Call when the CLI has ended. Sets aside settings that it added, and returns their paths. */
  release(): Promise<string[]>;
}

const nothingAdded = async (): Promise<string[]> => [];

/** The paths that a mount cannot protect: links, with their targets, and missing ones, as null. */
async function unguarded(paths: string[]): Promise<Map<string, string | null>> {
  const found = new Map<string, string | null>();
  for (const path of paths) {
    const entry = await entryAt(path);
    if (!entry) found.set(path, null);
    else if (entry.isSymbolicLink()) found.set(path, await readlink(path));
  }
  return found;
}

async function restore(before: Map<string, string | null>): Promise<string[]> {
  const added: string[] = [];
  for (const [path, link] of before) {
    if (link !== null && link === (await readlink(path).catch(() => null))) continue;
    if (await entryAt(path)) {
      // It is kept, since the user may have made it meanwhile.
      await rename(path, `${path}.set-aside-by-cih-${Date.now()}`).catch(() => {});
      added.push(path);
    }
    if (link !== null) await symlink(link, path).catch(() => {});
  }
  return added;
}

export async function provideHome(home: CliHome): Promise<ProvidedHome> {
  await mkdir(home.folder, { recursive: true, mode: 0o700 }).catch(() => {});
  if (!existsSync(home.folder)) return { rules: [], release: nothingAdded };
  const folder = realPath(home.folder);
  const at = (names: string[]): string[] => names.map((name) => join(folder, name));

  // With a key in the environment there is no login to refresh, and nothing need reach the disk.
  if (process.platform === 'linux' && !at(home.login).some((file) => existsSync(file))) {
    const rules = privateView(folder, (name) => !home.working.includes(name));
    return { rules, release: nothingAdded };
  }

  // A refresh takes locks and renames files, in step with the user's own sessions. So the real
  // folder is writable, and all that is in it already is guarded entry by entry.
  for (const path of at(home.working)) await mkdir(path, { mode: 0o700 }).catch(() => {});
  const working = home.working.filter(
    (name) => process.platform === 'linux' || !home.settings.includes(name),
  );
  const others = (await readdir(folder)).filter(
    (name) => !name.includes('.lock') && !home.login.some((login) => name.startsWith(login)),
  );
  const guarded = at([...home.settings, ...others]);
  const before = await unguarded(guarded);

  // No link is followed: an earlier agent may have left one that leads to what is hidden.
  const rules = (access: Rule['access'], paths: string[]): Rule[] =>
    paths.filter((path) => !before.get(path)).map((path) => ({ path, access }));
  return {
    rules: [
      ...allow('write', [folder]),
      ...rules('read', guarded),
      ...rules('private', at(working)),
    ],
    release: () => restore(before),
  };
}

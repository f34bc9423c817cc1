// Cargo has to write in its home, and cannot read through to another. So it gets one of its own, with
// the user's settings and downloads.
import { existsSync, statSync } from 'node:fs';
import { cp, mkdir, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { readOrEmpty } from '../../system/files.js';
import { homeFolder, realPath } from '../../system/paths.js';
import type { Environment } from '../process/environment.js';

/** The credentials stay hidden behind their links, unless the user opens them. */
const SETTINGS = ['config.toml', 'config', 'credentials.toml', 'credentials'];
const DOWNLOADS = ['registry/cache', 'registry/index', 'git/db'];
/** Cargo never writes these again, or goes on if it cannot. They are nearly all of the bytes. */
const LINKED = /\.crate$|\/(objects|\.cache)\//;

export function usersCargoHome(env: Environment): string {
  return env.CARGO_HOME || join(homeFolder(env), '.cargo');
}

/** Changes when cargo downloads or deletes a crate, or first fetches a repository. */
async function stampOf(home: string): Promise<string> {
  const times: unknown[] = [home];
  for (const folder of DOWNLOADS.map((name) => join(home, name))) {
    for (const name of await readdir(folder).catch(() => []))
      times.push(statSync(join(folder, name)).mtimeMs);
  }
  return times.join();
}

/** The sandbox can write here, and cih must not follow a link that it left out of the folder. */
const isReal = (folder: string): boolean => realPath(folder) === folder;

async function mirror(theirs: string, own: string): Promise<void> {
  if (!isReal(own)) return;
  // Cargo cannot download a crate again through a link to one that the user has deleted.
  for (const path of await readdir(own, { recursive: true }).catch(() => []))
    if (!existsSync(join(own, path)) && isReal(dirname(join(own, path))))
      await rm(join(own, path), { force: true });

  async function filter(from: string, to: string): Promise<boolean> {
    if (!LINKED.test(from.slice(theirs.length)) || statSync(from).isDirectory()) return true;
    await symlink(from, to).catch(() => {});
    return false;
  }
  if (existsSync(theirs)) await cp(theirs, own, { recursive: true, force: false, filter });
}

export async function provideCargoHome(caches: string, env: Environment): Promise<void> {
  const own = join(realPath(caches), 'cargo_home');
  const theirs = usersCargoHome(env);
  const settings = SETTINGS.filter((name) => existsSync(join(theirs, name)));
  const [stamp, stampFile] = [`${await stampOf(theirs)} ${settings}`, join(own, '.mirrored')];
  if (realPath(theirs) === own || !isReal(own) || readOrEmpty(stampFile) === stamp) return;

  await mkdir(own, { recursive: true });
  for (const name of SETTINGS) await rm(join(own, name), { force: true });
  for (const name of settings) await symlink(join(theirs, name), join(own, name));
  for (const name of DOWNLOADS) await mirror(join(theirs, name), join(own, name));
  await rm(stampFile, { force: true });
  await writeFile(stampFile, stamp, { flag: 'wx' });
}

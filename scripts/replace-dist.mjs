// Puts a new build in the place of the old, without breaking a cih that is running from it.
import * as fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';

const COMMAND = join('cli', 'main.js');
const PARTS = join('cli', 'parts');
/** Longer than a run lasts. */
const RETIRED_FOR_MS = 7 * 24 * 3600 * 1000;

export function filesIn(folder) {
  if (!fs.existsSync(folder)) return [];
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  return names.map((name) => join(folder, name)).filter((path) => fs.statSync(path).isFile());
}

/**
 * A running command may still load a part of its own build, by a name that holds its hash. So those
 * stay for a while, on a list that keeps them out of the tarball.
 */
function retire(folder, parts) {
  const list = join(folder, '.npmignore');
  const earlier = fs.existsSync(list) ? fs.readFileSync(list, 'utf8').split('\n') : [];
  const now = new Date();
  const kept = [];
  for (const part of parts.filter((path) => path !== list)) {
    if (!earlier.includes(basename(part))) fs.utimesSync(part, now, now);
    if (now - fs.statSync(part).mtime > RETIRED_FOR_MS) fs.rmSync(part);
    else kept.push(`${basename(part)}\n`);
  }
  fs.writeFileSync(list, kept.join(''));
}

/** Moves file by file, the command after its parts. Removes all else but the file `keep`. */
export function replaceDist(draft, dist, keep) {
  const fresh = filesIn(draft).map((file) => relative(draft, file));
  for (const name of [...fresh.filter((name) => name !== COMMAND), COMMAND]) {
    fs.mkdirSync(dirname(join(dist, name)), { recursive: true });
    fs.renameSync(join(draft, name), join(dist, name));
  }

  const stale = filesIn(dist).filter(
    (file) => !fresh.includes(relative(dist, file)) && file !== keep,
  );
  const isPart = (file) => dirname(file) === join(dist, PARTS);
  retire(join(dist, PARTS), stale.filter(isPart));
  for (const file of stale) if (!isPart(file)) fs.rmSync(file);
}

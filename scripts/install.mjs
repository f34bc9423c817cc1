// Installs the locked packages unless they are there, so that `npm start` and `npm test` work in a
// fresh clone. Plain JavaScript, as nothing can be compiled yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = join(dirname(fileURLToPath(import.meta.url)), '..');
const read = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));

function isInstalled([folder, { version, optional }]) {
  if (folder === '' || optional) return true;
  const manifest = join(folder, 'package.json');
  return existsSync(join(root, manifest)) && read(manifest).version === version;
}

if (!Object.entries(read('package-lock.json').packages).every(isInstalled)) {
  // `prepare` calls this too. Without --ignore-scripts it would be called again, and the settings
  // of the npm above it, such as those of `install -g` and `pack --dry-run`, would hold here.
  const here = ['--global=false', '--location=project', '--dry-run=false'];
  const args = ['ci', '--include=dev', '--ignore-scripts', ...here, '--no-audit', '--no-fund'];
  process.exitCode = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] }).status ?? 1;
}

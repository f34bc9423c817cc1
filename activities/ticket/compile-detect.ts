import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listIfPresent, readIfPresent } from '../../system/files.js';
import { onPath } from '../../system/on-path.js';

const PYTHON = /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|requirements.*\.txt|.*\.py)$/;
const NOT_SOURCE = String.raw`(^|/)(\.[^/.][^/]*|venv|node_modules|site-packages|fixtures|testdata)/`;

/** In the folder, or above it in the same repo, as in a workspace. */
function hasOwnTsc(folder: string): boolean {
  if (existsSync(join(folder, 'node_modules', '.bin', 'tsc'))) return true;
  const isTop = existsSync(join(folder, '.git')) || dirname(folder) === folder;
  return !isTop && hasOwnTsc(dirname(folder));
}

async function typeScript(folder: string): Promise<string | null> {
  const config = await readIfPresent(join(folder, 'tsconfig.json'));
  if (config === null) return null;
  // If it is only declared, the check says that it must be installed, instead of being skipped.
  const manifest = (await readIfPresent(join(folder, 'package.json'))) ?? '';
  const isKnown = hasOwnTsc(folder) || /"typescript"\s*:/.test(manifest);
  if (!isKnown && !(await onPath('tsc', process.env))) return null;
  // Without --build, a config that only refers to others checks nothing.
  return /^[^/\n]*"references"\s*:\s*\[\s*[^\s\]]/m.test(config)
    ? 'tsc --build --force --pretty false'
    : 'tsc --noEmit --pretty false';
}

/** A check that the code compiles, which downloads no program. Null if none is known. */
export async function detectCompileCommand(targetFolder: string): Promise<string | null> {
  const tsc = await typeScript(targetFolder);
  if (tsc) return tsc;

  const names = await listIfPresent(targetFolder);
  if (names.includes('go.mod')) return 'GOTOOLCHAIN=local go build -o /dev/null ./...';
  if (names.includes('Cargo.toml')) {
    return 'RUSTUP_AUTO_INSTALL=0 cargo check --workspace --all-targets --quiet';
  }
  if (names.some((name) => PYTHON.test(name))) {
    return `python3 -I -m compileall -q -f -x '${NOT_SOURCE}' .`;
  }
  return null;
}

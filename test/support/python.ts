import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../../state/lock.js';
import { cacheHome, packageFile } from '../../system/paths.js';

const SYSTEM_PYTHON = '/usr/bin/python3';
const PLUGIN = packageFile('activities', 'gate', 'runners', 'python', 'support');

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { stdio: ['ignore', 2, 2] });

/** A distribution's optimized build starts pytest in 13% less time than one made by pyenv. */
function basePython() {
  const check = 'import ensurepip, sys; assert sys.version_info[:2] == (3, 11)';
  const usable =
    process.platform === 'linux' && spawnSync(SYSTEM_PYTHON, ['-c', check]).status === 0;
  return usable ? SYSTEM_PYTHON : 'python3';
}

/** Returns the `bin` folder of a cached virtual environment with the pinned pytest and plugins. */
export async function installTestPython() {
  const base = basePython();
  const requirements = packageFile('test', 'requirements.txt');
  const hash = createHash('sha256').update(base).update(readFileSync(requirements)).digest('hex');
  const venv = join(cacheHome(), `test-python-${hash.slice(0, 12)}`);
  const python = join(venv, 'bin', 'python');

  await withLock(`${venv}.lock`, async () => {
    if (existsSync(join(venv, 'ready'))) return;
    rmSync(venv, { recursive: true, force: true });
    run(base, '-m', 'venv', venv);
    run(python, '-m', 'pip', 'install', '-q', '-r', requirements);
    writeFileSync(join(venv, 'ready'), '');
  });
  // The gate forbids writing bytecode, so each pytest would otherwise compile cih's plugin again.
  run(python, '-m', 'compileall', '-qf', '--invalidation-mode', 'checked-hash', PLUGIN);
  return join(venv, 'bin');
}

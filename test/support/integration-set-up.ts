import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { withLock } from '../../state/lock.js';
import { cacheHome, packageFile } from '../../system/paths.js';
import { findTemporal } from '../../workers/server/program.js';

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { stdio: ['ignore', 2, 2] });

/** A Python with the pinned pytest and plugins, whatever the machine has. */
async function testPython() {
  const requirements = packageFile('test', 'requirements.txt');
  const hash = createHash('sha256').update(readFileSync(requirements)).digest('hex').slice(0, 12);
  const venv = join(cacheHome(), `test-python-${hash}`);

  await withLock(`${venv}.lock`, async () => {
    if (existsSync(join(venv, 'ready'))) return;
    rmSync(venv, { recursive: true, force: true });
    run('python3', '-m', 'venv', venv);
    run(join(venv, 'bin', 'python'), '-m', 'pip', 'install', '-q', '-r', requirements);
    writeFileSync(join(venv, 'ready'), '');
  });
  return join(venv, 'bin');
}

export default async function setUp() {
  run(process.execPath, packageFile('scripts', 'build.mjs'));
  await findTemporal((line) => console.error(line));
  process.env.PATH = [await testPython(), process.env.PATH].join(delimiter);
  // Plugins add half to each start of pytest, so only the tests about them load them.
  process.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = '1';
}

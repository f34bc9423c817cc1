import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { packageFile } from '../../system/paths.js';
import { installTestPython } from './python.js';

export default async function setUp() {
  execFileSync(process.execPath, [packageFile('scripts', 'build.mjs')], {
    stdio: ['ignore', 2, 2],
  });
  process.env.PATH = [await installTestPython(), process.env.PATH].join(delimiter);
  // Plugins add half to each start of pytest, so only the tests about them load them.
  process.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = '1';
}
